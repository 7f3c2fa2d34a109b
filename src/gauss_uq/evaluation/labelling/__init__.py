"""Labels for facts that have none: find evidence, and ask an LLM what it shows."""
