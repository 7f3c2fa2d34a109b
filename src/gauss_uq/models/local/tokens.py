"""Measuring text in a model's tokens, and splitting what doesn't fit its window."""

from tokenizers import Tokenizer


def plain_tokenizer(serialized: str) -> Tokenizer:
    """A tokenizer that never cuts or pads, and reads `[SEP]` in a user's text as text."""
    tokenizer = Tokenizer.from_str(serialized)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer


def count_tokens(tokenizer: Tokenizer, text: str) -> int:
    return len(tokenizer.encode(text, add_special_tokens=False).ids)


def split_to_fit(tokenizer: Tokenizer, text: str, size: int, overlap: int = 0) -> list[str]:
    """Pieces that cover the text, each of at most `size` tokens."""
    offsets = tokenizer.encode(text, add_special_tokens=False).offsets
    if len(offsets) <= size or len(text) < 2:
        return [text]
    # A piece that starts inside a word can take a few more tokens on its own.
    width = max(1, size - 4)
    step = max(1, width - overlap)
    starts = [0, *(start for start, _ in offsets[1:])]
    pieces = []
    for first in range(0, len(offsets), step):
        is_last = first + width >= len(offsets)
        piece = text[starts[first] : None if is_last else starts[first + width]]
        if count_tokens(tokenizer, piece) > size:
            middle = len(piece) // 2
            for half in (piece[:middle], piece[middle:]):
                pieces += split_to_fit(tokenizer, half, size)
        elif piece:
            pieces.append(piece)
        if is_last:
            break
    return pieces
