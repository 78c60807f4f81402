"""The project file. Its format is in schema.sql."""
