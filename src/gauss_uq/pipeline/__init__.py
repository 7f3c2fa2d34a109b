"""The one pipeline: gather evidence with models, then assess it with arithmetic."""
