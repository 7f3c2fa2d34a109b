-- Counts one request against a limit for each minute (GCRA). Returns 0, or the milliseconds
-- until the owner may ask again. The stored score is when the owner's allowance is whole again.

local MINUTE = 60000
ignore_memory_limit()
local refilled = math.max(tonumber(call('ZSCORE', key('rates'), args.owner) or 0), now)
refilled = refilled + MINUTE / args.limit
local early = math.floor(refilled - MINUTE - now)
if early > 0 then
  count('refusals|rate_limited')
  return early
end
call('ZADD', key('rates'), refilled, args.owner)
return 0
