"""From labelled rows to batches."""
