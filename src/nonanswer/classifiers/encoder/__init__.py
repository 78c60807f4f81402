"""Fine-tuned encoders: their input, their folders and their decisions."""
