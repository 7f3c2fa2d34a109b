"""The API's routes, in the order that the reference lists them."""

from gauss_uq_app.routes import calibrations, health, jobs, scoring

ROUTERS = (scoring.router, jobs.router, calibrations.router, health.router)
