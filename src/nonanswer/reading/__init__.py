"""Files to turns, turns to exchanges, tables to exchanges."""
