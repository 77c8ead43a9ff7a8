"""Track the best expert."""
