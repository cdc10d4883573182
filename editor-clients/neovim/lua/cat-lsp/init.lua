local M = {}

local WORK = { 'to_review', 'stale', 'untranslated' }

--- For a status line: `en→de 3 confirmed · 1 stale · t5-small, cpu`, or nothing in a buffer with no partner.
function M.status(buffer)
  local all = vim.b[buffer or 0].cat_lsp_pairs or {}
  local first, sums, live = all[1], { confirmed = 0, to_review = 0, stale = 0, untranslated = 0 }, false
  if not first then
    return ''
  end
  for _, about in ipairs(all) do
    live = live or about.live_sync
    for name in pairs(sums) do
      sums[name] = sums[name] + about.progress[name]
    end
  end
  local source, target = unpack(first.pair.languages)
  local targets = #all > 1 and #all .. ' languages' or target
  local parts = { ('%s→%s %d confirmed'):format(source, targets, sums.confirmed) }
  for _, name in ipairs(WORK) do
    if sums[name] > 0 then
      table.insert(parts, sums[name] .. ' ' .. name:gsub('_', ' '))
    end
  end
  if live then
    table.insert(parts, 'live')
  end
  if type(first.model) == 'string' then
    -- A project names its model, and some status lines evaluate `%{…}` in what they are given.
    table.insert(parts, vim.fs.basename(first.model):gsub('[%%%c]', '') .. ', ' .. first.device:match('^%w*'))
  end
  return table.concat(parts, ' · ')
end

return M
