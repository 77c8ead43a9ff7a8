"""What can be known only afterwards: best paths, bounds, the best fixed alpha."""
