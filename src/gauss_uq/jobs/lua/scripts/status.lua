-- Returns the numbers behind /readyz and /metrics, as JSON.

local status = {workers = {}, queued = {}, running = call('ZCARD', key('leases')), counts = {}}
for _, role in ipairs({'gpu', 'cpu'}) do
  status.workers[role] = #live_workers(role)
  status.queued[role] = call('SCARD', key('queued', role))
end
local counts = call('HGETALL', key('metrics'))
for index = 1, #counts, 2 do
  status.counts[counts[index]] = tonumber(counts[index + 1])
end
return cjson.encode(status)
