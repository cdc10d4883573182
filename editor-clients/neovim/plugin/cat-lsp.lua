if vim.g.loaded_cat_lsp then
  return
end
vim.g.loaded_cat_lsp = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('cat-lsp needs Neovim 0.11 or newer.', vim.log.levels.WARN)
  return
end

-- At the lowest priority, so that a rule of the user's or of another plugin wins.
local last = { priority = -math.huge }
vim.filetype.add({ pattern = { ['.*%.mdx'] = { 'mdx', last }, ['.*%.text'] = { 'text', last } } })

vim.api.nvim_create_autocmd('FileType', {
  group = vim.api.nvim_create_augroup('cat-lsp.start', {}),
  pattern = require('cat-lsp.settings').filetypes,
  desc = 'cat-lsp: say once that the server is missing',
  callback = function(event)
    local settings = require('cat-lsp.settings')
    local problem = settings.serves(event.buf) and settings.problem()
    if problem then
      vim.schedule(function()
        vim.notify_once('cat-lsp: ' .. problem, vim.log.levels.WARN)
      end)
    end
  end,
})

vim.api.nvim_create_user_command('Cat', function(call)
  require('cat-lsp.commands').run(call.fargs)
end, {
  nargs = '*',
  desc = 'cat-lsp: work on a document and its translation',
  complete = function(typed, line)
    return require('cat-lsp.commands').complete(typed, line)
  end,
})

for _, name in ipairs({ 'counterpart', 'resync', 'translate', 'copy', 'pair', 'live', 'status' }) do
  vim.keymap.set('n', ('<Plug>(cat-%s)'):format(name), ('<Cmd>Cat %s<CR>'):format(name))
end
for _, name in ipairs({ 'confirm', 'next', 'previous' }) do
  vim.keymap.set({ 'n', 'i', 's' }, ('<Plug>(cat-%s)'):format(name), function()
    return (vim.fn.pumvisible() == 1 and '<C-y>' or '') .. ('<Cmd>Cat %s<CR>'):format(name)
  end, { expr = true })
end
for name, by in pairs({ accept = 'sentence', ['accept-word'] = 'word' }) do
  vim.keymap.set({ 'i', 's' }, ('<Plug>(cat-%s)'):format(name), function()
    return require('cat-lsp.ghost').accept(by) or ''
  end, { expr = true })
end

vim.lsp.enable('cat_lsp')
