"""A Hypothesis strategy for texts that mix markup, talk, scripts and odd characters."""

from hypothesis import strategies as st

_WORDS = "It is big.;Paris;1912;No.;Sure,;Key facts:;I don't know;, but ;Dr.;Why?;City: ;Sources:"
_CHARACTERS = '它很高。;है।;🗼;e\u0301;\x00;\x0b;\x1c;\x85;\xa0;\u2028;\u2029;\ufeff;.;:;";(;);\\'
_BLOCKS = (
    "\n;\n;\n\n;\r\n;\r; ; ;    ;\t;- ;1. ;2) ;• ;> ;# ;---;===;```;|;\n|a|b|\n|-|-|\n;\n-|-\n"
)
_INLINE = "`;*;**;_;~~;$;$$;[;];](a);[1];[^1]: ;(a) ;[x] ;https://a.org"
_TAGS = "<think>;</think>;<b>;</b>;<br>;<li>;</li>;<!--;-->"
_PARTS = [
    *f"{_WORDS};{_CHARACTERS};{_BLOCKS};{_INLINE};{_TAGS}".split(";"),
    '{"a": [1, {"b": "c"}]}',
    "```json\n",
    "a: ```sh\n",
    "``` It is very big.",
    "![a](b)",
    "[1]: https://a.org\n",
    "(Lee, 2020)",
    "&amp;",
    "&#0;",
    "&nbsp;",
]


def awkward_texts():
    parts = st.sampled_from(_PARTS)
    return st.lists(st.one_of(parts, parts, parts, st.text(max_size=4)), max_size=25).map("".join)
