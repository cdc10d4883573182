--- Shows a proposed resync as a diff, in a tab page of its own.
local server = require('cat-lsp.server')

local M = {}

local function scratch(lines, filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable, vim.bo[buffer].modeline = 'wipe', false, false
  vim.bo[buffer].syntax = filetype
  return buffer
end

local function as_diff(window, title)
  vim.api.nvim_win_call(window, vim.cmd.diffthis)
  local options = vim.wo[window][0]
  options.wrap, options.linebreak, options.winbar = true, true, title:gsub('%%', '%%%%')
  options.statusline = ' <CR> applies it, q discards it'
end

--- Both panes are copies, so the user's buffers and windows keep their keys and options.
function M.open(origin, proposal)
  local buffers, home = {}, vim.api.nvim_get_current_win()
  local function close()
    for _, buffer in ipairs(buffers) do
      if vim.api.nvim_buf_is_valid(buffer) then
        vim.api.nvim_buf_delete(buffer, { force = true })
      end
    end
    if vim.api.nvim_win_is_valid(home) then
      vim.api.nvim_set_current_win(home)
    end
  end
  local function apply()
    close()
    server.run(origin, 'cat.acceptResync', proposal.id)
  end
  for index, file in ipairs(proposal.files) do
    local real = vim.uri_to_bufnr(file.uri)
    vim.fn.bufload(real)
    local old = scratch(vim.api.nvim_buf_get_lines(real, 0, -1, false), vim.bo[real].filetype)
    local new = scratch(vim.split(file.text:gsub('\r?\n$', ''), '\r?\n'), vim.bo[real].filetype)
    local count = #proposal.files > 1 and (' (file %d of %d; gt shows the other)'):format(index, #proposal.files) or ''
    vim.cmd('tab sbuffer ' .. old)
    as_diff(vim.api.nvim_get_current_win(), ' ' .. server.name(file.uri))
    as_diff(vim.api.nvim_open_win(new, true, { split = 'right' }), ' Proposed' .. count)
    for _, buffer in ipairs({ old, new }) do
      table.insert(buffers, buffer)
      vim.keymap.set('n', '<CR>', apply, { buffer = buffer, desc = 'cat-lsp: apply the resync' })
      vim.keymap.set('n', 'q', close, { buffer = buffer, nowait = true, desc = 'cat-lsp: discard the resync' })
    end
  end
  if proposal.left > 0 then
    vim.notify(('cat-lsp: %d more will stay marked, for you to look at'):format(proposal.left))
  end
end

return M
