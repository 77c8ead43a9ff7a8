"""Where rounds come from: files, simulations and growing streams."""
