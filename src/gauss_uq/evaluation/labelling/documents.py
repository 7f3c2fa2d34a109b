"""Evidence from a folder of the user's documents.

The search is by words, so that labels don't depend on the embedder that is being evaluated.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from gauss_uq.errors import InvalidFileError
from gauss_uq.evaluation.labelling.sources import Excerpt
from gauss_uq.files.source import as_text, has_undecoded_bytes, open_bytes
from gauss_uq.run import Run

SUFFIXES = (".txt", ".md", ".markdown", ".rst")
_RESULTS = 5
_PASSAGE_CHARS = 900
_OVERLAP_CHARS = 250
# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"


class Documents:
    """The `Source` protocol, over the text files in a folder and below it.

    Attributes:
        skipped: The files that weren't read, since they aren't text.
    """

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InvalidFileError(f"--documents: {folder} isn't a folder.")
        self.skipped: list[str] = []
        self._passages = list(self._read(folder))
        self._words = TfidfVectorizer(
            token_pattern=_WORD, stop_words="english", strip_accents="unicode", sublinear_tf=True
        )
        try:
            self._index = self._words.fit_transform(passage.text for passage in self._passages)
        except ValueError:
            raise InvalidFileError(
                f"--documents: {folder} has no text in files that end in {', '.join(SUFFIXES)}."
            ) from None

    def search(self, query: str, run: Run) -> list[Excerpt]:
        overlap = (self._index @ self._words.transform([query]).T).toarray().ravel()
        best = np.argsort(-overlap, kind="stable")[:_RESULTS]
        return [self._passages[index] for index in best if overlap[index] > 0]

    def _read(self, folder: Path) -> Iterator[Excerpt]:
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            if not path.is_file() or any(part.startswith(".") for part in name.parts):
                continue
            origin = name.as_posix().encode(errors="replace").decode()
            text = _text_of(path) if path.suffix.casefold() in SUFFIXES else None
            if text is None:
                self.skipped.append(origin)
                continue
            # The file's name often is all that says whom "she" in a later passage refers to.
            title = Path(origin).stem.replace("_", " ")
            yield from (Excerpt(origin, f"{title} - {passage}") for passage in _passages(text))


def _text_of(path: Path) -> str | None:
    try:
        with open_bytes(path) as stream, as_text(stream) as decoded:
            text = decoded.read()
    except OSError as error:
        raise InvalidFileError(f"--documents: can't read {path}: {error.strerror}.") from None
    except UnicodeError:
        return None
    return None if has_undecoded_bytes(text) or "\0" in text else text


def _passages(text: str) -> Iterator[str]:
    """Overlapping windows, so that a sentence cut by one is whole in the next."""
    text = " ".join(text.split())
    start = 0
    while start < len(text):
        end = _at_space(text, start + _PASSAGE_CHARS)
        yield text[start:end].strip()
        start = end if end >= len(text) else _at_space(text, end - _OVERLAP_CHARS)


def _at_space(text: str, position: int) -> int:
    space = text.find(" ", position, position + 40)
    return position if space < 0 else space
