--- Sets a buffer up while it has a partner, and leaves it as it was while it has none.
---
--- The server stays attached to a file with no partner, as that is how it notices one appearing.
local server, settings = require('cat-lsp.server'), require('cat-lsp.settings')

local M = {}

local OPTIONS = { 'omnifunc', 'tagfunc' } -- Neovim sets these, and maps K, for any server that attaches
local HOVER, COUNTERPART = 'vim.lsp.buf.hover()', 'cat-lsp: go to the counterpart'
local ACCEPT = 'cat-lsp: accept the selected word or the ghost text'

---@class cat_lsp.Buffer
---@field plain table<string, string> the options before any server attached
---@field restore? function puts back Neovim's LSP defaults, while they are taken away
---@field undo? function takes back the set-up for a pair, while there is one

---@type table<integer, cat_lsp.Buffer>
local known = {}

local function options_of(buffer)
  local values = {}
  for _, name in ipairs(OPTIONS) do
    values[name] = vim.bo[buffer][name]
  end
  return values
end

local function set_options(buffer, values)
  for name, value in pairs(values) do
    vim.bo[buffer][name] = value
  end
end

local function mapping(buffer, key, mode)
  return vim.api.nvim_buf_call(buffer, function()
    return vim.fn.maparg(key, mode or 'n', false, true)
  end)
end

local function unmap(buffer, key, description, mode)
  local found = mapping(buffer, key, mode)
  if found.buffer == 1 and found.desc == description then
    vim.keymap.del(mode or 'n', key, { buffer = buffer })
    return found
  end
end

--- Returns the function that puts them back.
local function take_lsp_defaults(buffer, plain)
  local options, hover = options_of(buffer), unmap(buffer, 'K', HOVER)
  set_options(buffer, plain)
  return function()
    set_options(buffer, options)
    if hover and vim.tbl_isempty(mapping(buffer, 'K')) then
      vim.keymap.set('n', 'K', hover.callback, { buffer = buffer, desc = HOVER })
    end
  end
end

local function wants_popup()
  return settings.get('popup') and not package.loaded['cmp'] and not package.loaded['blink.cmp']
end

--- "Text" beside every word says nothing.
local function without_plain_kind(item)
  return item.kind == vim.lsp.protocol.CompletionItemKind.Text and { kind = '' } or {}
end

--- Tab is taken only from Neovim's own default.
local function map_tab(buffer, mode)
  local tab = mapping(buffer, '<Tab>', mode)
  if vim.tbl_isempty(tab) or vim.startswith(tab.desc or '', 'vim.snippet.jump') then
    vim.keymap.set(mode, '<Tab>', require('cat-lsp.ghost').tab, { buffer = buffer, expr = true, desc = ACCEPT })
  end
end

--- Returns the function that undoes it.
local function set_up(client, buffer)
  local popup = wants_popup()
  local completeopt = vim.api.nvim_get_option_value('completeopt', { buf = buffer })
  if popup then
    -- Without `noselect`, every key would insert the first word.
    vim.bo[buffer].completeopt = 'menuone,noselect'
    vim.lsp.completion.enable(true, client.id, buffer, { autotrigger = true, convert = without_plain_kind })
  end
  if popup or settings.get('ghost_text') then
    map_tab(buffer, 'i')
    map_tab(buffer, 's')
  end
  if vim.tbl_isempty(mapping(buffer, 'gd')) then
    vim.keymap.set('n', 'gd', vim.lsp.buf.definition, { buffer = buffer, desc = COUNTERPART })
  end
  return function()
    unmap(buffer, '<Tab>', ACCEPT, 'i')
    unmap(buffer, '<Tab>', ACCEPT, 's')
    unmap(buffer, 'gd', COUNTERPART)
    if popup then
      vim.lsp.completion.enable(false, client.id, buffer)
      vim.bo[buffer].completeopt = completeopt ~= vim.go.completeopt and completeopt or ''
    end
  end
end

local function show_messages(client)
  local theirs = vim.diagnostic.config()
  if settings.get('virtual_text') and not theirs.virtual_text and not theirs.virtual_lines then
    local shown = { severity = { min = vim.diagnostic.severity.INFO }, spacing = 1 }
    vim.diagnostic.config({ virtual_text = shown }, vim.lsp.diagnostic.get_namespace(client.id))
  end
end

local function update(client, buffer, paired)
  local state = known[buffer]
  local served = paired or #vim.lsp.get_clients({ bufnr = buffer }) > 1
  if served and state.restore then
    state.restore = state.restore()
  elseif not served and not state.restore then
    state.restore = take_lsp_defaults(buffer, state.plain)
  end
  if paired and not state.undo then
    state.undo = set_up(client, buffer)
    require('cat-lsp.ghost').follow()
  elseif not paired and state.undo then
    state.undo = state.undo()
  end
  vim.b[buffer].cat_lsp_paired = paired
  require('cat-lsp.counterpart').follow()
end

--- Called before the server attaches.
function M.remember(buffer)
  known[buffer] = known[buffer] or { plain = options_of(buffer) }
end

--- Asks the server whether the buffer has a partner.
function M.refresh(client, buffer)
  if not client or not known[buffer] or not client.attached_buffers[buffer] then
    return
  end
  local params = { command = 'cat.status', arguments = { vim.uri_from_bufnr(buffer) } }
  client:request('workspace/executeCommand', params, function(_, status)
    if status and known[buffer] and client.attached_buffers[buffer] then
      update(client, buffer, type(status.pair) == 'table')
      if not vim.deep_equal(vim.b[buffer].cat_lsp_pairs, status.pairs) then
        vim.b[buffer].cat_lsp_pairs = status.pairs
        vim.cmd.redrawstatus({ bang = true })
      end
    end
  end, buffer)
end

function M.refresh_all(client)
  for buffer in pairs(known) do
    M.refresh(client, buffer)
  end
end

local group = vim.api.nvim_create_augroup('cat-lsp.buffers', {})

vim.api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'WinEnter', 'TextChanged' }, {
  group = group,
  callback = require('cat-lsp.counterpart').follow,
})

vim.api.nvim_create_autocmd({ 'ModeChanged', 'CursorMoved', 'CursorMovedI', 'TextChangedI', 'TextChangedP' }, {
  group = group,
  callback = require('cat-lsp.ghost').follow,
})

-- Neovim has just enabled this entry of the mouse's menu, as it does wherever a server is attached.
vim.api.nvim_create_autocmd('MenuPopup', {
  group = group,
  callback = function(event)
    if known[event.buf] and known[event.buf].restore then
      vim.cmd([[silent! amenu disable PopUp.Go\ to\ definition]])
    end
  end,
})

-- Not `on_attach`, which a user's own `vim.lsp.config('cat_lsp', ...)` would replace.
vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = server.client(event.buf)
    if client and client.id == event.data.client_id then
      M.remember(event.buf)
      show_messages(client)
      if vim.lsp.inline_completion then
        vim.lsp.inline_completion.enable(false, { client_id = client.id }) -- or ghost text would be drawn twice
      end
    end
    M.refresh(client, event.buf)
  end,
})

vim.api.nvim_create_autocmd('LspDetach', {
  group = group,
  callback = function(event)
    local client, state = vim.lsp.get_client_by_id(event.data.client_id), known[event.buf]
    if client and client.name == 'cat_lsp' and state then
      known[event.buf] = nil
      vim.b[event.buf].cat_lsp_paired, vim.b[event.buf].cat_lsp_pairs = nil, nil
      if state.undo then
        state.undo()
      end
    end
  end,
})

return M
