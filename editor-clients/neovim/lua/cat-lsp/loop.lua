--- The translator's loop: confirms a segment, and goes to one that has work left.
local server = require('cat-lsp.server')

local M = {}

local keys = vim.api.nvim_create_namespace('cat-lsp.loop')
local typed_keys = 0

--- What changes when the user types or moves. It outlasts the server's own edits, such as a fuzzy flag's removal.
local function activity()
  vim.on_key(function(_, typed)
    typed_keys = typed_keys + #typed
  end, keys)
  return { typed_keys, vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_line() }
end

local function is_typing()
  return vim.fn.mode(true):match('^n?[isS]') ~= nil
end

local function move_to(row, column)
  return ('<Cmd>call cursor(%d, %d)<CR>'):format(row + 1, column + 1)
end

--- Puts the cursor on a segment. The `mode` is `n`, `i`, or `s` to select the segment so that typing replaces it.
local function arrive(range, encoding, mode)
  local first, last = server.point(0, range.start, encoding), server.point(0, range['end'], encoding)
  local steps = [[<C-\><C-n><Cmd>normal! m'<CR>]] .. move_to(first[1], first[2]) .. '<Cmd>normal! zv<CR>'
  if mode == 's' then
    local last_column = vim.o.selection == 'exclusive' and last[2] or last[2] - 1
    steps = steps .. 'gh' .. move_to(last[1], last_column) .. '<C-g>o<C-g>'
  elseif mode == 'i' then
    steps = steps .. 'i' .. move_to(first[1], first[2]) -- only now can the cursor stand at the end of a line
  end
  if mode == 's' or vim.deep_equal(first, last) then
    steps = steps .. "<Cmd>lua require('cat-lsp.ghost').ask()<CR>"
  end
  vim.api.nvim_feedkeys(vim.keycode(steps), 'in', false)
end

--- The server has said why it confirms nothing in a file that is not in exactly one pair.
local function say_nothing_is_left(command, buffer)
  server.run(buffer, 'cat.status', vim.uri_from_bufnr(buffer), function(status)
    if command == 'cat.confirm' and #status.pairs ~= 1 then
      return
    elseif #status.pairs == 0 then
      return vim.notify('cat-lsp: this file has no partner. :Cat translate starts one.', vim.log.levels.WARN)
    end
    require('cat-lsp.notices').flash('nothing is left to translate or review')
  end)
end

--- The answer is dropped if the user has typed or moved before it comes.
local function go(command, point, selects)
  local buffer, before = vim.api.nvim_get_current_buf(), activity()
  local client, usual_mode = server.client(buffer), is_typing() and 'i' or 'n'
  server.run(buffer, command, client and server.place(client, point), function(found)
    if not found then
      say_nothing_is_left(command, buffer)
    elseif vim.deep_equal(before, activity()) then
      arrive(found.range, client.offset_encoding, selects and found.select and 's' or usual_mode)
    end
  end)
end

function M.confirm()
  go('cat.confirm', server.cursor(), true)
end

--- From Normal mode it selects nothing, so that the same key can be pressed again.
---@param command 'cat.next'|'cat.previous'
function M.step(command)
  go(command, server.cursor(), is_typing())
end

--- Goes to the first segment, which is the next from the buffer's end.
function M.first()
  go('cat.next', { vim.fn.line('$') - 1, #vim.fn.getline('$') }, true)
end

return M
