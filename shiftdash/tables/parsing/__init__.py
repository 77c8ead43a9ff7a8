"""From files, frames and arrays to cells, before any column has a role."""
