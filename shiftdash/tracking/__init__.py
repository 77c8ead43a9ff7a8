"""A table and settings in, every number about them out."""
