"""What installing a distribution brings with it."""

from importlib.metadata import requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def with_requirements(name):
    needed = map(Requirement, requires(name) or [])
    names = [each.name for each in needed if not each.marker or each.marker.evaluate({"extra": ""})]
    return {canonicalize_name(name)}.union(*map(with_requirements, names))
