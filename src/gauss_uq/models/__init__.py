"""The models that gather evidence, each behind a small protocol."""
