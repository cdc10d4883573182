--- Runs the server's commands, and keeps each buffer's status.
local M = {}

function M.client(buffer)
  return vim.lsp.get_clients({ name = 'cat_lsp', bufnr = buffer })[1]
end

--- `answered` gets nil where the server has nothing to give. It has then said why.
function M.run(buffer, command, argument, answered)
  local client = M.client(buffer)
  if not client then
    return vim.notify('cat-lsp is not attached to this buffer. See :checkhealth cat-lsp', vim.log.levels.WARN)
  end
  client:request('workspace/executeCommand', { command = command, arguments = { argument } }, function(problem, answer)
    if problem then
      vim.notify('cat-lsp: ' .. problem.message, vim.log.levels.WARN)
    elseif answered and vim.api.nvim_buf_is_valid(buffer) then
      answered(answer ~= vim.NIL and answer or nil, client)
    end
  end, buffer)
end

--- Runs a command on the current window's cursor.
function M.run_at_cursor(command, answered)
  local buffer = vim.api.nvim_get_current_buf()
  local client = M.client(buffer)
  M.run(buffer, command, client and vim.lsp.util.make_position_params(0, client.offset_encoding), answered)
end

--- A file's name as the user would type it.
function M.name(uri)
  return vim.fn.fnamemodify(vim.uri_to_fname(uri), ':~:.')
end

--- One of `cat.status`'s pairs, in a line.
function M.describe(about)
  local model = type(about.model) == 'string' and ('%s on %s'):format(about.model, about.device) or 'no model loaded'
  local counts = about.segments
  return ('%s → %s: %d in step, %d out of sync, %d untranslated, %d orphaned; %s%s'):format(
    M.name(about.pair.source),
    M.name(about.pair.target),
    counts.in_step,
    counts.out_of_sync,
    counts.untranslated,
    counts.orphaned,
    model,
    about.live_sync and '; live sync' or ''
  )
end

return M
