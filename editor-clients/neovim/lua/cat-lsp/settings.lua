--- `vim.g.cat_lsp` with its defaults, and the search for the server.
local M = {}

M.filetypes = { 'markdown', 'markdown.mdx', 'mdx', 'text', 'po', 'xliff', 'xml', 'json', 'jsonc', 'srt' }
M.defaults = { server = '', popup = true, ghost_text = true, highlight = true, virtual_text = true, progress = true }

local EXTENSIONS = { 'md', 'markdown', 'mdx', 'txt', 'text', 'po', 'xlf', 'xliff', 'json', 'srt' }

--- Whether the buffer is a file that the server reads. Most XML, for one, is not.
function M.serves(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  local is_file = vim.bo[buffer].buftype == '' and not name:match('^%a[%w+.-]+://')
  return is_file and vim.list_contains(EXTENSIONS, vim.fn.fnamemodify(name, ':e'):lower())
end

function M.get(name)
  local value = type(vim.g.cat_lsp) == 'table' and vim.g.cat_lsp or {}
  return vim.tbl_extend('keep', value, M.defaults)[name]
end

--- The setting, else the `.venv` of the clone that holds this plugin, else PATH.
function M.server()
  if M.get('server') ~= '' then
    return vim.fs.normalize(M.get('server'))
  end
  local this = debug.getinfo(1, 'S').source:sub(2)
  local clone = vim.fn.fnamemodify(vim.uv.fs_realpath(this) or this, ':h:h:h:h:h')
  for _, program in ipairs({ clone .. '/.venv/bin/cat-lsp', clone .. '/.venv/Scripts/cat-lsp.exe' }) do
    if vim.fn.executable(program) == 1 then
      return program
    end
  end
  return 'cat-lsp'
end

--- Why the server cannot start, with the remedy, or nil.
function M.problem()
  local command = vim.lsp.config.cat_lsp.cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    local remedy = "Set up the clone as its README says, or set vim.g.cat_lsp = { server = '/path/to/cat-lsp' }."
    return ('The server `%s` was not found. %s'):format(command[1], remedy)
  end
end

return M
