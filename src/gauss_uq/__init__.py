"""Learn which facts in a long LLM answer can't be trusted."""
