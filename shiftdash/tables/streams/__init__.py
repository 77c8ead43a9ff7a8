"""Read a file or a pipe as it grows, by the same steps as a batch."""
