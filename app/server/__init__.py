"""What `firstlang serve` adds to uvicorn: its connections, its workers, and refusals that cost little."""
