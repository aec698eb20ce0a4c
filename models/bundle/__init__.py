"""What a bundle holds, and how it is kept as a folder."""
