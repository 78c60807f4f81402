"""Many inputs through one classifier."""
