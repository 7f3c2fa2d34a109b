"""The page at `/`. Its routes serve only that page, and aren't part of the API."""

from gauss_uq_app.playground.routes import router

__all__ = ["router"]
