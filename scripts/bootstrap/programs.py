"""The programs that pip can't install: Redis, and the tests' Chromium, Compose and Node client.

Each `get_` function tries one source after another, and returns whether one of them worked.
"""

import os
import platform
import shlex
import shutil
from pathlib import Path

from shell import BIN, TOOLS, apt_install, run, say, succeeds

_PLAYWRIGHT_HAS_CHROMIUM = """
import os
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    assert os.path.exists(playwright.chromium.executable_path)
"""


def has_redis() -> bool:
    # Run it: its launcher in .venv outlives a deleted .tools.
    return any(succeeds(name, "--version") for name in ("redis-server", "valkey-server"))


def get_redis() -> bool:
    say("redis-server isn't on PATH: getting it.")
    return _from_conda_forge("redis-server") or _from_homebrew("redis") or _unpack_debian_redis()


def has_compose() -> bool:
    # Only Compose 2 and newer have `ls`, and version 1 can't read our file.
    return succeeds("docker-compose", "ls", "--help") or succeeds("docker", "compose", "version")


def get_compose() -> bool:
    say("The tests check docker-compose.yml with Docker Compose: getting it.")
    return _from_conda_forge("docker-compose") or _from_homebrew("docker-compose")


def has_chromium() -> bool:
    return bool(shutil.which("chromium")) or succeeds(
        BIN / "python", "-c", _PLAYWRIGHT_HAS_CHROMIUM
    )


def get_chromium() -> bool:
    say("The playground's tests need Chromium: getting it.")
    # Ubuntu's package of this name only installs a snap.
    if _is_debian() and apt_install("chromium"):
        return True
    return run(BIN / "python", "-m", "playwright", "install", "chromium") == 0


def has_openai_node() -> bool:
    return (TOOLS / "node" / "node_modules" / "openai" / "package.json").exists()


def get_openai_node() -> bool:
    say("The proxy's tests need OpenAI's Node client: getting it.")
    if not (shutil.which("npm") or apt_install("npm")):
        return False
    flags = ("--no-audit", "--no-fund", "--ignore-scripts")
    return run("npm", "install", "--prefix", TOOLS / "node", *flags, "openai") == 0


def _is_debian() -> bool:
    try:
        return platform.freedesktop_os_release().get("ID") == "debian"
    except OSError:
        return False


def _from_conda_forge(name: str) -> bool:
    prefix = TOOLS / name
    managers = (os.environ.get("MAMBA_EXE"), "micromamba", "mamba", os.environ.get("CONDA_EXE"))
    for manager in filter(None, (*managers, "conda")):
        if shutil.which(manager):
            shutil.rmtree(prefix, ignore_errors=True)
            channel = ("--override-channels", "--channel", "conda-forge")
            if run(manager, "create", "--yes", "--quiet", "--prefix", prefix, *channel, name) == 0:
                return _put_on_path(prefix / "bin" / name)
            break
    return False


def _from_homebrew(formula: str) -> bool:
    return bool(shutil.which("brew")) and run("brew", "install", formula) == 0


def _unpack_debian_redis() -> bool:
    """Unpack the package in `.tools`. To install it would need root, and start a system service."""
    if not shutil.which("apt-get"):
        return False
    prefix = TOOLS / "redis-server"
    apt_state = prefix / "apt"
    shutil.rmtree(prefix, ignore_errors=True)
    for folder in ("lists", "archives"):
        (apt_state / folder / "partial").mkdir(parents=True)
    options = (f"Dir::State::Lists={apt_state}/lists", f"Dir::Cache={apt_state}")
    apt = ["apt-get", "-qq", *(f"-o{option}" for option in (*options, "Debug::NoLocking=1"))]
    run(*apt, "update")
    if run(*apt, "install", "-y", "--download-only", "--no-install-recommends", "redis-server"):
        return False
    for package in sorted(apt_state.glob("archives/*.deb")):
        if not succeeds("dpkg-deb", "--extract", package, prefix):
            return False
    shutil.rmtree(apt_state)
    libraries = sorted(map(str, prefix.glob("usr/lib/*-linux-*")))
    return _put_on_path(prefix / "usr" / "bin" / "redis-server", ":".join(libraries))


def _put_on_path(program: Path, library_path: str = "") -> bool:
    """The last step of an install, so that one which was cut off is never found."""
    export = f"export LD_LIBRARY_PATH={shlex.quote(library_path)}\n" if library_path else ""
    draft = BIN / f"{program.name}.new"
    draft.write_text(f'#!/bin/sh\n{export}exec {shlex.quote(str(program))} "$@"\n')
    draft.chmod(0o755)
    if not succeeds(draft, "--version"):
        draft.unlink()
        return False
    draft.replace(BIN / program.name)
    return True
