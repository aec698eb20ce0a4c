"""Keeps `uvicorn app.main:app` working after an install. firstlang itself never imports this."""
