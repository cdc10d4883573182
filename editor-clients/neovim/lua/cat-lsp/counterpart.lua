--- Highlights the counterpart of the sentence under the cursor wherever it shows, and scrolls it into view.
local server, settings = require('cat-lsp.server'), require('cat-lsp.settings')

local M = {}

local DELAY_MS = 50
local namespace = vim.api.nvim_create_namespace('cat-lsp.counterpart')
local timer, marked = assert(vim.uv.new_timer()), {}

vim.api.nvim_set_hl(0, 'CatLspCounterpart', { link = 'LspReferenceText', default = true })

local function clear()
  for _, buffer in ipairs(marked) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
  marked = {}
end

local function windows_of(uri)
  local path = vim.uv.fs_realpath(vim.uri_to_fname(uri))
  return vim.tbl_filter(function(window)
    return path ~= nil and vim.uv.fs_realpath(vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window))) == path
  end, vim.api.nvim_tabpage_list_wins(0))
end

local function show(locations, client)
  clear()
  for _, location in ipairs(settings.get('highlight') and locations or {}) do
    for _, window in ipairs(windows_of(location.uri)) do
      local buffer = vim.api.nvim_win_get_buf(window)
      if buffer ~= vim.api.nvim_get_current_buf() then
        local first = server.point(buffer, location.range.start, client.offset_encoding)
        local last = server.point(buffer, location.range['end'], client.offset_encoding)
        local mark = { end_row = last[1], end_col = last[2], hl_group = 'CatLspCounterpart' }
        vim.api.nvim_buf_set_extmark(buffer, namespace, first[1], first[2], mark)
        table.insert(marked, buffer)
        vim.api.nvim_win_set_cursor(window, { first[1] + 1, first[2] })
      end
    end
  end
end

--- Live sync, too, needs to hear where the cursor is.
function M.follow()
  timer:start(
    DELAY_MS,
    0,
    vim.schedule_wrap(function()
      local client = server.client(0)
      if vim.b.cat_lsp_paired and client then
        server.run(vim.api.nvim_get_current_buf(), 'cat.cursor', server.place(client, server.cursor()), show)
      else
        clear()
      end
    end)
  )
end

--- Shows a file to the right, unless it shows already. Gives its window.
function M.beside(uri)
  local window = windows_of(uri)[1]
  if not window then
    local buffer = vim.uri_to_bufnr(uri)
    vim.bo[buffer].buflisted = true
    window = vim.api.nvim_open_win(buffer, false, { split = 'right' })
  end
  M.follow()
  return window
end

return M
