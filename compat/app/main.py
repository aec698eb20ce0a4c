from firstlang.app.main import app

__all__ = ["app"]
