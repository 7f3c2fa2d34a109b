-- Ends the owner's job. Its work stops unless another job follows it. Returns the job, or nothing.

if not owns(args.owner, args.id) then
  return false
end
ignore_memory_limit()
cancel_job(args.id)
return view(args.id)
