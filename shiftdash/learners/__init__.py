"""Online learners: arrays in, arrays out."""
