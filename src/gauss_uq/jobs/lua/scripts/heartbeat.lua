-- Says that a worker is alive, renews its leases and stores their progress. Returns the tokens
-- of the attempts that must stop.

ignore_memory_limit()
if args.ready then
  call('ZADD', key('workers', args.role), now + args.lease, args.worker)
  call('HSET', key('worker_models'), args.worker, args.models)
else
  call('ZREM', key('workers', args.role), args.worker)
  call('HDEL', key('worker_models'), args.worker)
end

local revoked = {}
for _, attempt in ipairs(args.attempts) do
  local work_id = attempt.work_id
  if holds(work_id, attempt.token) and charge_time(work_id) <= 0 then
    fail_work(work_id, {
      code = 'deadline_exceeded',
      detail = 'The job passed its deadline. Send less work, or raise GAUSS_UQ_JOB_TIMEOUT.',
    })
  end
  if holds(work_id, attempt.token) then
    local work = key('work', work_id)
    call('ZADD', key('leases'), now + args.lease, work_id)
    call('HSET', work, 'usage', attempt.usage)
    if attempt.progress and attempt.progress ~= call('HGET', work, 'progress') then
      set_progress(work_id, 'running', attempt.progress)
    end
  else
    table.insert(revoked, attempt.token)
  end
end
return revoked
