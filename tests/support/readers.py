"""The NLI model that tests use. A mirror may refuse the default, and then another stands in."""

import os
from contextlib import suppress

import pytest

from gauss_uq.errors import ModelError
from gauss_uq.models.local.files import find_model
from gauss_uq.settings import Settings

_WIDELY_MIRRORED = "facebook/bart-large-mnli"


def stand_in():
    """The model to use in place of the default reader, or None if that can be loaded."""
    if chosen := os.environ.get("GAUSS_UQ_TEST_READER"):
        return chosen
    default, released = map(Settings().nli_model_of, (2, 1))
    for name in default, released, _WIDELY_MIRRORED:
        with suppress(ModelError):
            find_model(name, "nli_model")
            return None if name == default else name
    return None  # each test that needs a reader then fails with the cause


def skip_without_default_reader(items):
    if name := stand_in():
        os.environ["GAUSS_UQ_NLI_MODEL"] = name
        skip = pytest.mark.skip(reason=f"needs the default reader, and {name} stands in for it")
        for item in items:
            if item.get_closest_marker("default_reader"):
                item.add_marker(skip)
