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

--- The cursor's row and column, both from 0. A selection is named by its start.
function M.cursor()
  local here, other = { vim.fn.line('.') - 1, vim.fn.col('.') - 1 }, { vim.fn.line('v') - 1, vim.fn.col('v') - 1 }
  return (other[1] < here[1] or (other[1] == here[1] and other[2] < here[2])) and other or here
end

--- A row and column of the current buffer, as the server's commands take them.
function M.place(client, point)
  local character = vim.str_utfindex(vim.fn.getline(point[1] + 1), client.offset_encoding, point[2], false)
  return { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = point[1], character = character } }
end

--- A position of the server's, as a row and column in the buffer.
function M.point(buffer, position, encoding)
  local row = math.min(position.line, vim.api.nvim_buf_line_count(buffer) - 1)
  local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1]
  return { row, vim.str_byteindex(line, encoding, position.character, false) }
end

--- A file's name as the user would type it.
function M.name(uri)
  return vim.fn.fnamemodify(vim.uri_to_fname(uri), ':~:.')
end

--- One of `cat.status`'s pairs, in a line.
function M.describe(about)
  local model = type(about.model) == 'string' and ('%s on %s'):format(about.model, about.device) or 'no model loaded'
  local counts = about.progress
  return ('%s → %s: %d confirmed, %d to review, %d stale, %d untranslated; %s%s'):format(
    M.name(about.pair.source),
    M.name(about.pair.target),
    counts.confirmed,
    counts.to_review,
    counts.stale,
    counts.untranslated,
    model,
    about.live_sync and '; live sync' or ''
  )
end

return M
