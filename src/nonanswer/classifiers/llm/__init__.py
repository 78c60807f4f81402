"""Judges that ask an LLM behind an OpenAI-compatible endpoint."""
