"""The networks and side models that a recipe asks for."""
