"""Find variables that look like settings and aren't."""

import difflib
import logging
import os
from collections.abc import Iterator

from gauss_uq.settings import ENV_PREFIX, Settings, env_name


def warn_of_ignored_variables(settings: Settings) -> None:
    for message in ignored_variables(settings):
        logging.getLogger(__name__).warning(message)


def ignored_variables(settings: Settings) -> Iterator[str]:
    """A warning for each. A misspelt limit or key would otherwise just be off."""
    known = sorted(name.upper() for name in Settings.model_fields)
    # The clients' variable. Where the service has no keys, it was probably meant for that.
    expected = {env_name("api_key")} if settings.api_keys else set()
    for variable in sorted(os.environ.keys() - expected):
        name = variable.removeprefix(ENV_PREFIX)
        if name != variable and name.upper() not in known and not name.startswith("TEST_"):
            nearest = difflib.get_close_matches(name.upper(), known, n=1)
            hint = f" Did you mean {env_name(nearest[0])}?" if nearest else ""
            yield f"{variable} isn't a setting of the service, which ignores it.{hint}"
