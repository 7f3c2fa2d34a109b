-- Returns the owner's job, or nothing.

return owns(args.owner, args.id) and view(args.id)
