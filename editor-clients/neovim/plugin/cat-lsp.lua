if vim.g.loaded_cat_lsp then
  return
end
vim.g.loaded_cat_lsp = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('cat-lsp needs Neovim 0.11 or newer.', vim.log.levels.WARN)
  return
end

-- At the lowest priority, so that a rule of the user's or of another plugin wins.
vim.filetype.add({ pattern = { ['.*%.mdx'] = { 'mdx', { priority = -math.huge } } } })

vim.api.nvim_create_autocmd('FileType', {
  group = vim.api.nvim_create_augroup('cat-lsp.start', {}),
  pattern = require('cat-lsp.settings').filetypes,
  desc = 'cat-lsp: say once that the server is missing',
  callback = function(event)
    local problem = vim.bo[event.buf].buftype == '' and require('cat-lsp.settings').problem()
    if problem then
      vim.schedule(function()
        vim.notify_once('cat-lsp: ' .. problem, vim.log.levels.WARN)
      end)
    end
  end,
})

vim.lsp.enable('cat_lsp')
