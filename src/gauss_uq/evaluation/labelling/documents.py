"""Evidence from a folder of the user's documents.

The search is by words, so that labels don't depend on the embedder that is being evaluated.
"""

from collections.abc import Iterator
from pathlib import Path

from gauss_uq.errors import InvalidFileError
from gauss_uq.evaluation.labelling.sources import Excerpt
from gauss_uq.files.source import as_text, has_undecoded_bytes, open_bytes
from gauss_uq.retrieval.word_index import WordIndex, split_into_passages
from gauss_uq.run import Run

SUFFIXES = (".txt", ".md", ".markdown", ".rst")
_RESULTS = 5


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
        try:
            self._index = WordIndex(passage.text for passage in self._passages)
        except ValueError:
            raise InvalidFileError(
                f"--documents: {folder} has no text in files that end in {', '.join(SUFFIXES)}."
            ) from None

    def search(self, query: str, run: Run) -> list[Excerpt]:
        return [self._passages[position] for position in self._index.search(query, _RESULTS)]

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
            for passage in split_into_passages(text):
                yield Excerpt(origin, f"{title} - {passage}")


def _text_of(path: Path) -> str | None:
    try:
        with open_bytes(path) as stream, as_text(stream) as decoded:
            text = decoded.read()
    except OSError as error:
        raise InvalidFileError(f"--documents: can't read {path}: {error.strerror}.") from None
    except UnicodeError:
        return None
    return None if has_undecoded_bytes(text) or "\0" in text else text
