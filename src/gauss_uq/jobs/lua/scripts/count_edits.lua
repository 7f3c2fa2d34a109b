-- Adds a job's edits to the metrics, unless some gateway already has.

ignore_memory_limit()
local job = key('job', args.id)
if call('EXISTS', job) == 1 and call('HSETNX', job, 'edits_counted', 1) == 1 then
  count('edits|' .. args.action, args.edits)
end
