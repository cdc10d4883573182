--- Ghost text, which Neovim has from 0.12.
local server = require('cat-lsp.server')

local M = {}

--- Neovim keeps an item while the user types on, and would insert all of it where it was first shown.
local function insert_the_rest(item)
  local client = server.client(0)
  if not client or item.client_id ~= client.id then
    return item
  end
  local row, column = item.range:to_extmark()
  local cursor = vim.api.nvim_win_get_cursor(0)
  local typed = vim.api.nvim_get_current_line():sub(column + 1, cursor[2])
  if cursor[1] == row + 1 and cursor[2] >= column and vim.startswith(item.insert_text, typed) then
    vim.api.nvim_buf_set_text(0, row, cursor[2], row, cursor[2], { item.insert_text:sub(#typed + 1) })
    vim.api.nvim_win_set_cursor(0, { row + 1, column + #item.insert_text })
  end
end

--- Neovim only schedules the insertion, so keys that are already typed would get ahead of it.
function M.wait_for_insertion()
  local done = false
  vim.schedule(function()
    done = true
  end)
  vim.wait(1000, function()
    return done
  end, 1)
end

--- For an `expr` mapping: the keys that accept the selected word or the ghost text, or nil if there is neither.
function M.accept()
  local popup = vim.fn.pumvisible() == 1
  if popup and vim.fn.complete_info({ 'selected' }).selected >= 0 then
    return '<C-y>'
  elseif vim.lsp.inline_completion and vim.lsp.inline_completion.get({ on_accept = insert_the_rest }) then
    return (popup and '<C-y>' or '') .. "<Cmd>lua require('cat-lsp.ghost').wait_for_insertion()<CR>"
  end
end

--- What Tab does in a paired buffer, unless the user has mapped it.
function M.tab()
  return M.accept() or (vim.snippet.active({ direction = 1 }) and '<Cmd>lua vim.snippet.jump(1)<CR>' or '<Tab>')
end

return M
