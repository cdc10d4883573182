--- `:Cat`
local buffers, counterpart = require('cat-lsp.buffers'), require('cat-lsp.counterpart')
local loop, server = require('cat-lsp.loop'), require('cat-lsp.server')

local M = {}

local function warn(message)
  vim.notify('cat-lsp: ' .. message, vim.log.levels.WARN)
end

local function with_pairs(action)
  local buffer = vim.api.nvim_get_current_buf()
  server.run(buffer, 'cat.status', vim.uri_from_bufnr(buffer), function(status)
    if #status.pairs == 0 then
      return warn('this file has no partner. :Cat translate starts one.')
    end
    action(status.pairs, buffer)
  end)
end

--- Asks which, where a source has several targets.
local function with_pair(action)
  with_pairs(function(all, buffer)
    if #all == 1 then
      return action(all[1].pair, buffer)
    end
    local function name(about)
      return server.name(about.pair.target)
    end
    vim.ui.select(all, { prompt = 'Which translation?', format_item = name }, function(about)
      return about and action(about.pair, buffer)
    end)
  end)
end

local function ask(prompt, given, answered)
  if given ~= '' then
    return answered(given)
  end
  vim.ui.input({ prompt = prompt }, function(answer)
    return answer and vim.trim(answer) ~= '' and answered(vim.trim(answer))
  end)
end

--- A buffer that is no file yet is written first. Vim refuses to overwrite another.
local function as_file(action)
  local buffer = vim.api.nvim_get_current_buf()
  if vim.bo.buftype ~= '' then
    return warn('this buffer is not a file.')
  end
  ask('Save it as (such as notes.md): ', vim.api.nvim_buf_get_name(buffer), function(name)
    if name ~= vim.api.nvim_buf_get_name(buffer) or not vim.uv.fs_stat(name) then
      local saved, problem = pcall(vim.cmd, 'saveas ' .. vim.fn.fnameescape(name))
      if not saved then
        return warn(tostring(problem):match('E%d+: ([^(]*)') or problem)
      end
    end
    vim.wait(require('cat-lsp.settings').serves(buffer) and 10000 or 0, function()
      return server.client(buffer) ~= nil
    end)
    action(buffer)
  end)
end

--- Fills the window's empty buffer with the source that it shares with `origin`, and selects its first segment.
local function copy_source(window, origin)
  local new = vim.api.nvim_win_get_buf(window)
  server.run(origin, 'cat.status', vim.uri_from_bufnr(origin), function(status)
    if #status.pairs > 0 and not table.concat(vim.fn.getbufline(new, 1, '$')):find('%S') then
      local source = vim.uri_to_bufnr(status.pair.source)
      vim.fn.bufload(source)
      vim.api.nvim_buf_set_lines(new, 0, -1, false, vim.api.nvim_buf_get_lines(source, 0, -1, false))
      if new == vim.api.nvim_get_current_buf() and server.client(new) then
        loop.first()
      end
    end
  end)
end

--- `started` gets the new file's window, and the buffer that it was started from.
local function begin(command, given, started)
  as_file(function(buffer)
    ask('Into which language (such as German, de, or en from de)? ', given, function(languages)
      local folder = vim.fn.getcwd()
      local workspace = folder ~= vim.uv.os_homedir() and vim.uri_from_fname(folder) or nil
      local beginning = { uri = vim.uri_from_bufnr(buffer), languages = languages, workspace = workspace }
      server.run(buffer, command, beginning, function(uri)
        local window = uri and counterpart.beside(uri)
        if window and started then
          started(window, buffer)
        end
      end)
    end)
  end)
end

M.actions = {
  counterpart = function()
    with_pair(function(pair, buffer)
      if pair.source == pair.target then
        return warn('this file holds both languages.')
      end
      counterpart.beside(pair.target == vim.uri_from_bufnr(buffer) and pair.source or pair.target)
    end)
  end,
  confirm = loop.confirm,
  next = function()
    loop.step('cat.next')
  end,
  previous = function()
    loop.step('cat.previous')
  end,
  resync = function()
    with_pair(function(pair, buffer)
      server.run(buffer, 'cat.proposeResync', pair.target, function(proposal)
        return proposal and require('cat-lsp.review').open(buffer, proposal)
      end)
    end)
  end,
  translate = function(languages)
    begin('cat.newTranslation', languages, function(window)
      vim.api.nvim_set_current_win(window)
    end)
  end,
  copy = function(languages)
    begin('cat.newTranslation', languages, function(window, origin)
      vim.api.nvim_set_current_win(window)
      copy_source(window, origin)
    end)
  end,
  pair = function(languages)
    begin('cat.newPair', languages)
  end,
  live = function()
    server.run(vim.api.nvim_get_current_buf(), 'cat.liveSync', vim.uri_from_bufnr(0), function(_, client)
      buffers.refresh_all(client)
    end)
  end,
  status = function()
    with_pairs(function(all)
      vim.notify(table.concat(vim.tbl_map(server.describe, all), '\n'))
    end)
  end,
  restart = function()
    local client = server.client()
    if client then
      client:stop()
      if not vim.wait(3000, function()
        return not vim.lsp.get_client_by_id(client.id)
      end) then
        client:stop(true)
      end
    end
    vim.cmd.doautoall('nvim.lsp.enable FileType')
  end,
}

function M.run(words)
  local action = M.actions[words[1] or 'status']
  if not action then
    return warn(('there is no :Cat %s. See :help :Cat'):format(words[1]))
  end
  action(table.concat(words, ' ', 2))
end

function M.complete(typed, line)
  local names = line:match('Cat%s+%S*$') and vim.fn.sort(vim.tbl_keys(M.actions)) or {}
  return vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, names)
end

return M
