"""Give each column its role: time, outcome, expert, or none."""
