--- `:checkhealth cat-lsp`
local server, settings = require('cat-lsp.server'), require('cat-lsp.settings')

local M = {}

local function check_settings()
  if vim.g.cat_lsp ~= nil and type(vim.g.cat_lsp) ~= 'table' then
    return vim.health.error('vim.g.cat_lsp must be a table', 'See :help cat-lsp-settings')
  end
  for name, value in pairs(vim.g.cat_lsp or {}) do
    if settings.defaults[name] == nil then
      vim.health.warn(('vim.g.cat_lsp has an unknown key `%s`'):format(name), 'See :help cat-lsp-settings')
    elseif type(value) ~= type(settings.defaults[name]) then
      vim.health.error(('vim.g.cat_lsp.%s must be a %s'):format(name, type(settings.defaults[name])))
    end
  end
end

local function check_pairs(client)
  local answer = client:request_sync('workspace/executeCommand', { command = 'cat.status' }, 5000)
  if not answer or not answer.result then
    return vim.health.error('The server does not answer', 'Its log is ' .. vim.lsp.log.get_filename())
  end
  vim.health.ok('The server is running')
  if #answer.result.pairs == 0 then
    vim.health.info('No open file has a partner. In a shell, `cat-lsp doctor FILE` says why.')
  end
  for _, about in ipairs(answer.result.pairs) do
    vim.health.info(server.describe(about))
  end
end

function M.check()
  vim.health.start('cat-lsp')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or newer is needed')
  end
  check_settings()
  local problem, command = settings.problem(), vim.lsp.config.cat_lsp.cmd
  if problem then
    return vim.health.error(problem)
  end
  vim.health.ok('Command: ' .. (type(command) == 'table' and table.concat(command, ' ') or 'a Lua function'))
  local client = server.client()
  if client then
    check_pairs(client)
  else
    vim.health.info('The server is not running. It starts with the first file of a kind that it reads.')
  end
end

return M
