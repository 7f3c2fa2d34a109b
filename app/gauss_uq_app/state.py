"""Typed access to what the factory keeps on the app."""

from fastapi import Request

from gauss_uq.jobs.service import JobService
from gauss_uq.settings import Settings
from gauss_uq_app.access import Access


def jobs_of(request: Request) -> JobService:
    jobs: JobService = request.app.state.jobs
    return jobs


def settings_of(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


def authenticate(request: Request) -> str:
    """The caller's owner name. Raises if the caller isn't allowed in."""
    access: Access = request.app.state.access
    return access.owner(request.headers)
