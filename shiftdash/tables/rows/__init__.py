"""From cells and their roles to rounds in time order."""
