"""Small stand-ins for outside programs, and checks on processes."""

import textwrap

import psutil


def write_program(path, source, interpreter="/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{interpreter}\n{textwrap.dedent(source)}")
    path.chmod(0o755)
    return path


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def still_running(processes):
    """A zombie counts as gone: in a container, nothing may ever collect an orphan."""

    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]
