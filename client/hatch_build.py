"""Adds the files that gauss-uq-client shares with gauss-uq to its wheel and its sdist.

A `force-include` table can't, since its paths must also exist when a wheel is built from the sdist.
Symbolic links can't either: git on Windows checks them out as text, and hatchling, which visits a
folder once, would leave their targets out of gauss-uq's own sdist.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SHARED = ("src/gauss_uq/client", "src/gauss_uq/schema", "src/gauss_uq/errors.py", "LICENSE")


class SharedFilesHook(BuildHookInterface):  # type: ignore[type-arg]  # it varies by release
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():  # an unpacked sdist, which has them already
            return
        for path in (root.parent / name for name in SHARED):
            build_data["force_include"][str(path)] = f"gauss_uq_client/{path.name}"
        if version == "editable":  # a package can't be split over two folders, so copy all of it
            build_data["force_include"][str(root / "gauss_uq_client")] = "gauss_uq_client"
