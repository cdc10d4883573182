--- Shows what the server is doing, without taking a key from the typist.
local settings = require('cat-lsp.settings')

local M = {}

local FLASH_MS = 4000
local lines = {} ---@type table<string|integer, string> by progress token
local window ---@type integer?

--- In a corner window, as "-- INSERT --" would overwrite a message, and models load while the user types.
local function draw()
  if window and vim.api.nvim_win_is_valid(window) and not pcall(vim.api.nvim_win_close, window, true) then
    return vim.defer_fn(draw, 500) -- the command-line window lets no other close
  end
  local text, width = vim.tbl_values(lines), 1
  if #text == 0 then
    return
  end
  for _, line in ipairs(text) do
    width = math.max(width, vim.fn.strdisplaywidth(line))
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, text)
  vim.bo[buffer].bufhidden = 'wipe'
  window = vim.api.nvim_open_win(buffer, false, {
    relative = 'editor',
    anchor = 'SE',
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = width,
    height = #text,
    style = 'minimal',
    border = 'none',
    focusable = false,
    noautocmd = true,
  })
end

local function show(token, text)
  lines[token] = text and (' cat-lsp: %s '):format((text:gsub('\n', ' '))) or nil
  draw()
end

function M.clear()
  lines = {}
  draw()
end

--- Says something as a message or, where "-- INSERT --" would overwrite that, in the corner for a moment.
function M.flash(text)
  if vim.fn.mode() == 'n' then
    return vim.notify('cat-lsp: ' .. text)
  end
  show(text, text)
  vim.defer_fn(function()
    show(text, nil)
  end, FLASH_MS)
end

function M.progress(params)
  local step = params.value
  if step.kind == 'end' then
    show(params.token, nil)
  elseif settings.get('progress') then
    show(params.token, (step.message or '') .. (step.percentage and (' %d%%'):format(step.percentage) or ''))
  end
end

--- A question that opened in Insert mode would take the next letters as its answer.
function M.wait_for_normal_mode()
  local request, is_main = coroutine.running()
  if not request or is_main or vim.fn.mode() == 'n' then
    return
  end
  show('question', 'press Esc to answer a question')
  while vim.fn.mode() ~= 'n' do
    vim.api.nvim_create_autocmd('ModeChanged', {
      pattern = '*:n',
      once = true,
      callback = function()
        vim.schedule(function()
          coroutine.resume(request)
        end)
      end,
    })
    coroutine.yield()
  end
  show('question', nil)
end

--- A fix for the other file lands in a hidden buffer, where it is easy to miss and to leave unsaved.
function M.report_hidden_edits(params)
  params.label = nil -- Neovim would print it after every edit of live sync
  for _, change in ipairs(params.edit.documentChanges or {}) do
    local buffer = vim.uri_to_bufnr(change.textDocument.uri)
    vim.schedule(function()
      if vim.fn.bufwinid(buffer) == -1 and vim.bo[buffer].modified then
        local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ':t')
        vim.notify(('cat-lsp: edited %s; :wall saves it'):format(name))
      end
    end)
  end
end

return M
