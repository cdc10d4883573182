--- Ghost text: asks for it, draws it, and inserts it whole or by the word.
---
--- Neovim's own, from 0.12, shows nothing in Select mode and can only be taken whole.
local server, settings = require('cat-lsp.server'), require('cat-lsp.settings')

local M = {}

local DELAY_MS = 100
local INVOKED, AUTOMATIC = 1, 2
local FIRST_WORD = [[\v^\_s*\S[^[:space:]，。、；：]*]]
local namespace = vim.api.nvim_create_namespace('cat-lsp.ghost')
local timer = assert(vim.uv.new_timer())

---@class cat_lsp.Offer
---@field buffer integer
---@field text string
---@field first integer[] the row and column at which the text starts, both from 0
---@field last integer[] where the copy ends that it replaces, or `first` again
---@field tick integer the buffer's `changedtick` when it was made

local offer ---@type cat_lsp.Offer?
local asked ---@type table? the `situation()` of the last request

local GREY = vim.fn.hlexists('ComplHint') == 1 and 'ComplHint' or 'NonText'
vim.api.nvim_set_hl(0, 'CatLspGhost', { link = GREY, default = true })

local function text_between(first, last)
  return table.concat(vim.api.nvim_buf_get_text(0, first[1], first[2], last[1], last[2], {}), '\n')
end

local function selected_text()
  return table.concat(vim.fn.getregion(vim.fn.getpos('v'), vim.fn.getpos('.')), '\n')
end

--- All that an answer depends on.
local function situation()
  return { vim.api.nvim_get_current_buf(), vim.b.changedtick, vim.fn.mode(), vim.fn.getpos('.'), vim.fn.getpos('v') }
end

--- What an offer still has to give: all of it over its selected copy, and what follows the typed part in Insert mode.
local function rest_of(held)
  if not held or held.buffer ~= vim.api.nvim_get_current_buf() then
    return ''
  end
  local mode, here = vim.fn.mode(), server.cursor()
  local has_copy = held.tick == vim.b.changedtick and not vim.deep_equal(held.first, held.last)
  if has_copy then
    local is_selected = mode == 's' and vim.deep_equal(here, held.first)
    return is_selected and selected_text() == text_between(held.first, held.last) and held.text or ''
  end
  if mode ~= 'i' or here[1] ~= held.first[1] or here[2] < held.first[2] then
    return ''
  end
  local typed = text_between(held.first, here)
  local rest = vim.startswith(held.text, typed) and held.text:sub(#typed + 1) or ''
  local is_written = typed ~= '' and vim.startswith(vim.api.nvim_get_current_line():sub(here[2] + 1), rest)
  return is_written and '' or rest
end

--- Draws what is left of the offer, and drops an offer that has nothing left.
local function draw()
  if offer and vim.api.nvim_buf_is_valid(offer.buffer) then
    vim.api.nvim_buf_clear_namespace(offer.buffer, namespace, 0, -1)
  end
  local rest = rest_of(offer):gsub('\n', ' ')
  if not offer or rest == '' then
    offer = nil
    return
  end
  local is_selected = vim.fn.mode() == 's'
  local row, column = unpack(is_selected and offer.last or server.cursor())
  local mark = { virt_text = { { (is_selected and ' ' or '') .. rest, 'CatLspGhost' } }, virt_text_pos = 'inline' }
  vim.api.nvim_buf_set_extmark(0, namespace, row, column, mark)
end

--- A sentence that is being taken word by word gives way only to text that goes on from it.
local function receive(item, encoding)
  local first = item.range and server.point(0, item.range.start, encoding) or server.cursor()
  local last = item.range and server.point(0, item.range['end'], encoding) or first
  local buffer, text = vim.api.nvim_get_current_buf(), item.insertText:gsub('\r', '')
  local new = { buffer = buffer, text = text, first = first, last = last, tick = vim.b.changedtick }
  if vim.startswith(rest_of(new), rest_of(offer)) then
    offer = new
    draw()
  end
end

local function request(kind)
  local client, mode = server.client(0), vim.fn.mode()
  if not client or not vim.b.cat_lsp_paired or not settings.get('ghost_text') or (mode ~= 'i' and mode ~= 's') then
    return
  end
  local now = situation()
  asked = now
  local params = server.place(client, server.cursor())
  params.context = { triggerKind = mode == 's' and INVOKED or kind }
  client:request('textDocument/inlineCompletion', params, function(_, answer)
    local item = answer and (answer.items or answer)[1]
    if item and vim.deep_equal(now, situation()) then
      receive(item, client.offset_encoding)
    end
  end, 0)
end

--- Asks at once, as the user's own wish.
function M.ask()
  request(INVOKED)
end

--- Asks once more, if the user still waits where it was last asked.
function M.ask_again()
  if not offer and vim.deep_equal(asked, situation()) then
    request(AUTOMATIC)
  end
end

--- Called when the text, the cursor or the mode changes. It looks once the key has had its whole effect.
function M.follow()
  if not offer and not vim.b.cat_lsp_paired then
    return
  end
  vim.schedule(draw)
  timer:start(
    DELAY_MS,
    0,
    vim.schedule_wrap(function()
      if vim.fn.mode() == 'n' then
        asked = nil
      elseif not vim.deep_equal(asked, situation()) then
        request(AUTOMATIC)
      end
    end)
  )
end

--- Inserts the rest of the offer at the cursor, or its next word.
---@param by 'sentence'|'word'
function M.insert(by)
  local rest = rest_of(offer)
  local lines = vim.split(by == 'word' and vim.fn.matchstr(rest, FIRST_WORD) or rest, '\n')
  local row, column = unpack(server.cursor())
  vim.api.nvim_buf_set_text(0, row, column, row, column, lines)
  vim.api.nvim_win_set_cursor(0, { row + #lines, (#lines == 1 and column or 0) + #lines[#lines] })
  draw()
end

--- For an `expr` mapping: the keys that accept the selected word or the ghost text, or nil if there is neither.
---@param by 'sentence'|'word'
function M.accept(by)
  local popup = vim.fn.pumvisible() == 1
  if popup and vim.fn.complete_info({ 'selected' }).selected >= 0 then
    return '<C-y>'
  elseif rest_of(offer) ~= '' then
    local make_room = vim.fn.mode() == 's' and '<C-g>"_c' or popup and '<C-y>' or ''
    return make_room .. ("<Cmd>lua require('cat-lsp.ghost').insert('%s')<CR>"):format(by)
  end
end

--- What Tab does in a paired buffer, unless the user has mapped it. It never replaces a selection with a tab.
function M.tab()
  local jump = vim.snippet.active({ direction = 1 }) and '<Cmd>lua vim.snippet.jump(1)<CR>'
  return M.accept('sentence') or jump or (vim.fn.mode() == 'i' and '<Tab>' or '')
end

return M
