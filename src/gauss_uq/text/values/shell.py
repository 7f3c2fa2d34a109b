"""Comparing shell commands: program, subcommand, flags and arguments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from gauss_uq.text.values.compare_names import similarity
from gauss_uq.text.values.context import word_set
from gauss_uq.text.values.words import (
    PROSE_WORDS,
    CommandMatch,
    Difference,
    Word,
    is_near_miss,
    is_placeholder,
    is_quoted_whole,
)

_SEPARATORS = word_set("| || && ;")
_WRAPPERS = word_set("sudo time nohup exec")
_ALIASES = {"python3": "python", "pip3": "pip", "apt-get": "apt", "vi": "vim", "nano": "vim"}
_WITH_SUBCOMMANDS = word_set(
    "git docker docker-compose podman kubectl helm npm yarn pnpm pip uv poetry conda apt dnf yum "
    "brew snap cargo go gem dotnet systemctl terraform aws gcloud az gh ufw ip openssl rails "
    "flutter rustup nvm winget choco"
)
# Subcommands that have subcommands of their own.
_GROUPS = word_set(
    "compose stash remote submodule worktree bisect system image container volume network rollout "
    "cache mod s3 ec2 env repo state get"
)
_SINGLE_DASH = word_set("find java javac ffmpeg openssl go terraform gcc g++ clang keytool convert")
# Arguments that mean something to the program, unlike the names that a user chooses.
_KEYWORD = re.compile(
    r"[-+]?\d[\d.:/,]*[A-Za-z]{0,2}|HEAD\S*|[ugoa]*[-+=][rwxst]+|\d?>>?|<|\d+/(?:tcp|udp)"
)
_ENUMERATED = word_set("-type -X --request --restart --policy --strategy --type -ExecutionPolicy")
_LONG_FORMS = {"-r": "--recursive", "-R": "--recursive", "-u": "--set-upstream", "-U": "--upgrade"}
_LONG_FORMS |= {"-D": "--save-dev", "-A": "--all-namespaces", "-X": "--request", "-9": "-KILL"}
_FORCING = re.compile(
    r"--(?:force|delete|remove|purge|prune|overwrite|no-verify|no-preserve-root|no-check|insecure"
    r"|privileged|allow-unauthenticated|break-system|skip-|accept-data-loss|volumes)[\w-]*"
    r"|--hard|--mirror|-delete|--?auto-approve|-Force|-KILL"
)
# A letter forces only some programs: `tail -f` and `grep -r` are harmless.
_FORCING_IN = {
    "-f": word_set("rm rmi cp mv ln push clean checkout switch branch tag add prune umount npm"),
    "-r": word_set("rm crontab userdel"),
    "-R": word_set("rm chmod chown chgrp"),
    "--recursive": word_set("rm chmod chown chgrp"),
    "-Recurse": word_set("remove-item"),
    "-9": word_set("kill pkill killall"),
    "-x": word_set("clean"),
    "-d": word_set("push clean"),
    "-n": word_set("commit"),
    "-v": word_set("down"),
    "-k": word_set("curl"),
    "-i": word_set("sed"),
    "--all": word_set("delete prune"),
    "-a": word_set("prune"),
}
# Where an argument is a new name or a message, any word is right.
_NAMING = word_set("mkdir touch cd echo branch checkout switch commit tag init new create venv")
_NAMING_FLAGS = word_set("--name --tag --message --output -o -t")


@dataclass
class _Command:
    head: list[Word]
    flags: list[Word] = field(default_factory=list)
    arguments: list[tuple[str, Word]] = field(default_factory=list)  # each with the flag before it

    @property
    def name(self) -> list[str]:
        return [_program(word.text) for word in self.head]


def compare_shell(claimed: Sequence[Word], found: Sequence[Word], text: str) -> CommandMatch | None:
    """`text` is the line or sentence that has the words `found`."""
    whole = [m for line in _lines(claimed, found, text) if (m := _compare_line(claimed, line))]
    if whole:
        return max(whole, key=lambda match: match.is_same)
    commands = [_parse(words) for words in _split(claimed)]
    matches = []
    for command in commands:
        candidates = [_compare(command, other) for other in _counterparts(command, found)]
        if candidates:
            matches.append(max(candidates, key=lambda match: match.similarity))
    if not matches:
        return None
    return CommandMatch(
        sum(match.similarity for match in matches) / len(commands),
        tuple(sorted((d for match in matches for d in match.differences), key=lambda d: d.span)),
        tuple(flag for match in matches for flag in match.missing),
    )


def _lines(claimed: Sequence[Word], found: Sequence[Word], text: str) -> Iterator[list[Word]]:
    """The whole command lines in `found`, with their pipes and wrappers."""
    own = {word.text for word in claimed}
    yield list(found)
    for start, first in enumerate(found):
        if _program(first.text) != _program(claimed[0].text):
            continue
        words: list[Word] = []
        ends = False
        for word in found[start:]:
            if ends or (not word.quoted and word.text in PROSE_WORDS and word.text not in own):
                break
            ends = not word.quoted and bool(re.search(r"[^.][.,:]$", word.text))
            words.append(replace(word, text=word.text[:-1]) if ends else word)
        after = () if ends else found[start + len(words) :]
        if words and is_quoted_whole(text, found[:start], after):
            yield words


def _compare_line(claimed: Sequence[Word], found: Sequence[Word]) -> CommandMatch | None:
    """The match of two lines that are the same but for one argument, or for forcing flags."""
    own, other = ([_parse(words) for words in _split(line)] for line in (claimed, found))
    if not own or [c.name for c in own] != [c.name for c in other]:
        return None
    joints = [[w.text for w in line if w.text in _SEPARATORS] for line in (claimed, found)]
    if joints[0] != joints[1]:
        return None
    forcing: list[Difference] = []
    changed: list[tuple[_Command, str, Word, Word]] = []
    for command, rival in zip(own, other, strict=True):
        extra, missing = _unshared_flags(command, rival)
        if missing or not all(_is_forcing(flag, command) for flag in extra):
            return None
        forcing += dict.fromkeys(Difference(flag.span, None) for flag in extra)
        if len(own) == 1 and (stray := _stray_space(command, rival)):
            return CommandMatch(0.9, (stray,))
        if (pairs := _paired_arguments(command, rival)) is None:
            return None
        changed += [(command, *pair) for pair in pairs if not _same_argument(*pair[1:])]
    if not changed and forcing:
        return CommandMatch(0.9, tuple(forcing), is_drastic=True)
    if not changed:
        as_root = [any(word.text == "sudo" for word in line) for line in (claimed, found)]
        return CommandMatch(1.0, (), is_same=as_root[0] == as_root[1])
    if forcing or len(changed) > 1:
        return None
    return _other_argument(*changed[0])


def _other_argument(command: _Command, flag: str, word: Word, other: Word) -> CommandMatch | None:
    a, b = word.text, other.text
    if _are_rivals(flag, word, flag, other) or is_placeholder(a) or is_placeholder(b):
        return None
    is_named = flag in _NAMING_FLAGS or _NAMING.intersection(command.name)
    if is_named or a == b:
        return None
    change = (Difference(word.span, b),)
    unversioned = {re.sub(r"(?<=[:@])v?\d[\d.]*", "", each) for each in (a, b)}
    if is_near_miss(a, b) or len(unversioned) == 1:
        return CommandMatch(0.9, change)
    return CommandMatch(0.9, (), swaps=change)


def _is_forcing(flag: Word, command: _Command) -> bool:
    programs = _FORCING_IN.get(flag.text, ())
    return bool(_FORCING.fullmatch(flag.text)) or any(name in programs for name in command.name)


def _stray_space(claimed: _Command, found: _Command) -> Difference | None:
    """One path written as two, as in `/ tmp/cache`."""
    own, other = ([word for _, word in c.arguments] for c in (claimed, found))
    for a, b in pairwise(own):
        joined = a.text + b.text
        if "/" in joined and joined in {w.text for w in other} - {w.text for w in own}:
            return Difference((a.span[0], b.span[1]), joined)
    return None


def _paired_arguments(claimed: _Command, found: _Command) -> list[tuple[str, Word, Word]] | None:
    """By their order or, where several follow flags, by their flags."""
    own, other = claimed.arguments, found.arguments
    if len(own) != len(other):
        return None
    if all(sum(bool(flag) for flag, _ in each) > 1 for each in (own, other)):
        own, other = (sorted(each, key=lambda a: a[0].lstrip("-")) for each in (own, other))
        if not all(_same_flag(a, b) for (a, _), (b, _) in zip(own, other, strict=True)):
            return None
    return [(flag, a, b) for (flag, a), (_, b) in zip(own, other, strict=True)]


def _same_argument(a: Word, b: Word) -> bool:
    if a.text == b.text:  # Quotes keep the shell from expanding a word.
        return a.quoted == b.quoted or not re.search(r"[*?~<>]", a.text)
    return {a.text, b.text} <= {"HEAD~", "HEAD~1", "HEAD^"}


def _program(name: str) -> str:
    name = name.lower().rstrip(".,:")
    return _ALIASES.get(name, name)


def _is_flag(word: Word) -> bool:
    return not word.quoted and bool(re.match(r"--?[A-Za-z]|-\d$", word.text))


def _split(words: Sequence[Word]) -> Iterator[list[Word]]:
    command: list[Word] = []
    for word in words:
        if word.text in _SEPARATORS and not word.quoted:
            if command:
                yield command
            command = []
        elif command or word.text not in _WRAPPERS:
            command.append(word)
    if command:
        yield command


def _parse(words: Sequence[Word]) -> _Command:
    program, length = _program(words[0].text), 1
    if [word.text for word in words[1:3]] == ["-m", "pip"]:
        return _parse(words[2:])
    while length < min(3, len(words)) and re.fullmatch(r"[a-z][\w-]*", words[length].text):
        if (
            words[length - 1].text not in _GROUPS
            if length > 1
            else program not in _WITH_SUBCOMMANDS
        ):
            break
        length += 1
    command, flag = _Command(list(words[:length])), ""
    for word in words[length:]:
        if not _is_flag(word):
            if word.text != "=":
                command.arguments.append((flag, word))
                flag = ""
            continue
        cluster = re.fullmatch(r"-([A-Za-z]{1,7})(\d*)", word.text)
        if (
            cluster
            and program not in _SINGLE_DASH
            and not re.match(r"-[A-Z][a-z]{3}|-[A-Z]{4}", word.text)
        ):
            command.flags += [replace(word, text=f"-{letter}") for letter in cluster[1]]
            if cluster[2]:
                command.arguments.append((command.flags[-1].text, replace(word, text=cluster[2])))
        else:
            command.flags.append(word)
        flag = command.flags[-1].text
    return command


def _counterparts(command: _Command, found: Sequence[Word]) -> Iterator[_Command]:
    """The commands in `found` with the same program and subcommand, cut where prose resumes."""
    name = command.name
    own = {word.text for _, word in command.arguments}
    for start, first in enumerate(found):
        if _program(first.text) != name[0]:
            continue
        words: list[Word] = []
        for word in found[start : start + 60]:
            if not word.quoted and word.text in _SEPARATORS | PROSE_WORDS and word.text not in own:
                break
            ends = not word.quoted and re.search(r"[^.][.,:]$", word.text)
            words.append(replace(word, text=word.text[:-1]) if ends else word)
            if ends:
                break
        if not words or (other := _parse(words)).name != name:
            continue
        # A program's name alone in a sentence is a mention, or just a word.
        in_prose = len(words) < len(found) and len(other.head) == 1
        if (
            not in_prose
            or other.flags
            or not (command.flags or command.arguments)
            or any(word.text in own or _KEYWORD.fullmatch(word.text) for _, word in other.arguments)
        ):
            yield other


def _same_flag(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    abbreviates = len(short) == 2 and long.startswith("-" + short) and not long.count("-") > 2
    return a == b or abbreviates or _LONG_FORMS.get(short) == long


def _unshared_flags(claimed: _Command, found: _Command) -> tuple[list[Word], list[Word]]:
    own = [a for a in claimed.flags if not any(_same_flag(a.text, b.text) for b in found.flags)]
    other = [b for b in found.flags if not any(_same_flag(a.text, b.text) for a in claimed.flags)]
    if claimed.name[0] in ("rm", "cp") and {w.text for w in own + other} == {"-r", "-R"}:
        return [], []
    return own, other


def _compare(claimed: _Command, found: _Command) -> CommandMatch:
    own, other = _unshared_flags(claimed, found)
    differences: dict[tuple[int, int], str | None] = {}
    for word in own:
        rival = max(other, key=lambda flag: similarity(word.text, flag.text), default=None)
        if rival:
            other.remove(rival)
        differences[word.span] = differences.get(word.span) or (rival.text if rival else None)
    spare = list(found.arguments)
    unmatched = []
    for flag, word in claimed.arguments:
        twin = next((pair for pair in spare if pair[1].text == word.text), None)
        if twin:
            spare.remove(twin)
        else:
            unmatched.append((flag, word))
    for flag, word in unmatched:
        if pair := next((pair for pair in spare if _are_rivals(flag, word, *pair)), None):
            spare.remove(pair)
            differences[word.span] = pair[1].text
    size = len(claimed.head) + len(claimed.flags) + len(claimed.arguments)
    wrong = len(differences) + 0.5 * len(other) + 0.25 * len(unmatched)
    return CommandMatch(
        size / (size + wrong),
        tuple(Difference(*item) for item in differences.items()),
        tuple(word.text for word in other),
    )


def _are_rivals(flag: str, word: Word, other_flag: str, other: Word) -> bool:
    """Whether two arguments fill one place with words that the program interprets."""
    a, b = word.text, other.text
    if _KEYWORD.fullmatch(a) and _KEYWORD.fullmatch(b):
        if {a, b} <= {"HEAD~", "HEAD~1", "HEAD^"} or a.lstrip("0") == b.lstrip("0"):
            return False
        sorts = [(x.startswith("HEAD"), x[-1] in "<>", any(map(str.isdigit, x))) for x in (a, b)]
        alike = sorts[0][:2] == sorts[1][:2] and (sorts[0][0] or sorts[0][2] == sorts[1][2])
        return alike and (not flag or not other_flag or _same_flag(flag, other_flag))
    if {a.lower(), b.lower()} in ({"yes", "no"}, {"on", "off"}, {"true", "false"}):
        return flag == other_flag
    choices = all(re.fullmatch(r"[A-Za-z-]+", x) for x in (a, b)) and not (
        word.quoted or other.quoted
    )
    return choices and flag == other_flag and flag in _ENUMERATED
