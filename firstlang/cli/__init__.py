"""The commands, their printing and their progress bars."""
