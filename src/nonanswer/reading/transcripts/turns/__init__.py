"""Lines to speeches, each under the label of its speaker."""
