"""How Redis must be set up, and where it is."""

from gauss_uq.errors import SettingsError
from gauss_uq.settings import Settings, env_name


def redis_arguments(settings: Settings) -> list[str]:
    """The flags of a `redis-server` that loses no job."""
    options = {
        "appendonly": "yes",
        # With `everysec`, a slow disk makes Redis hold back writes that it has acknowledged.
        "appendfsync": "always" if settings.redis_fsync else "no",
        "save": "",
        "maxmemory": str(int(settings.redis_max_memory)),
        # Only cache entries have a TTL, so only they can be evicted.
        "maxmemory-policy": "volatile-lru",
    }
    return [part for name, value in options.items() for part in (f"--{name}", value)]


def redis_url(settings: Settings) -> str:
    """The URL of Redis. The errors leave it out, since it may hold a password."""
    if settings.redis_url is None:
        raise SettingsError(
            f"Set {env_name('redis_url')} (--redis-url), or run `gauss-uq serve`, "
            "which starts its own Redis."
        )
    if not settings.redis_url.startswith(("redis://", "rediss://", "unix://")):
        raise SettingsError(
            f"{env_name('redis_url')} must start with redis://, rediss:// or unix://."
        )
    return settings.redis_url
