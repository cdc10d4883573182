local settings = require('cat-lsp.settings')

--- Runs `before`, then the handler that Neovim would have run alone.
local function after(method, before)
  return function(err, params, context)
    before(params, vim.lsp.get_client_by_id(context.client_id))
    return vim.lsp.handlers[method](err, params, context)
  end
end

local buffers, notices = require('cat-lsp.buffers'), require('cat-lsp.notices')

---@type vim.lsp.Config
return {
  cmd = { settings.server(), 'serve' },
  filetypes = settings.filetypes,
  root_dir = function(buffer, start)
    if settings.serves(buffer) then
      buffers.remember(buffer)
      start(nil) -- no root: one server sees every buffer, as the sides of a pair may lie in any two folders
    end
  end,
  handlers = {
    -- The server publishes, if only an empty list, whenever a pair begins, changes or ends.
    ['textDocument/publishDiagnostics'] = after('textDocument/publishDiagnostics', function(params, client)
      buffers.refresh(client, vim.uri_to_bufnr(params.uri))
    end),
    ['$/progress'] = after('$/progress', function(params, client)
      notices.progress(params)
      if params.value.kind == 'end' then
        buffers.refresh_all(client) -- a model may have loaded
        require('cat-lsp.ghost').ask_again()
      end
    end),
    ['window/showMessageRequest'] = after('window/showMessageRequest', notices.wait_for_normal_mode),
    ['workspace/applyEdit'] = after('workspace/applyEdit', notices.report_hidden_edits),
  },
  on_exit = vim.schedule_wrap(notices.clear),
}
