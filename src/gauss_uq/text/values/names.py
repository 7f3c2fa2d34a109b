"""Reading the values that are compared as strings: addresses, flags, versions and identifiers."""

import re
from urllib.parse import unquote

from gauss_uq.text.values.context import is_plural, word_after, word_set, words_before
from gauss_uq.text.values.units import read_unit
from gauss_uq.text.values.value import Name, Value, ValueKind, value_at

_DOMAINS = "com|org|net|edu|gov|io|dev|app|ai|co|info|int|eu|uk|de|fr|ca|au|nz|ie|nl|ch|jp|example"
_URL = re.compile(
    r"(?:(?ai:[a-z]{2,10})://[^\s<>\"/?#]{1,255}|www\.[\w.-]{3,255}|localhost(?=[:/])(?::\d{1,5})?"
    rf"|(?:[A-Za-z\d-]{{1,63}}\.){{1,5}}(?:{_DOMAINS})(?![\w-]|\.\w)(?::\d{{1,5}})?)"
    r"(?:[/?#][^\s<>\"“”]*)?"
)
_URL_PARTS = re.compile(r"(?:(\w+)://)?(?:www\.)?([^/?#]*)([^?#]*)([^#]*)(.*)", re.IGNORECASE)
_TRACKING = re.compile(r"utm_|fbclid=|gclid=")
_EMAIL = re.compile(r"(?:mailto:)?(\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})")
_FLAG = re.compile(r"--[A-Za-z][\w-]{0,60}|-[A-Za-z][A-Za-z\d]{0,15}(?![\w-])")
_VERSION = re.compile(
    r"([vV]\.?)?(\d{1,4}(?:\.(?:\d{1,5}|x\b)){0,3})"
    r"(-?(?:alpha|beta|rc|dev|a|b)\.?\d{1,3}|-(?:alpha|beta))?"
    r"(?![\w%]|[.,]\d)"
)
_VERSIONED = word_set(
    "version versions release python node js java php ruby perl go rust ios ipados macos android "
    "ubuntu debian windows postgresql postgres mysql django react angular vue kubernetes docker "
    "tls ssl usb bluetooth hdmi git pip npm numpy pandas kernel firmware net oauth"
)
_PRODUCT = re.compile(r"[a-z,] [A-Z][a-z]+ $")
_OR_LATER = re.compile(r" (?:or|and) (?:later|newer|earlier)\b")
_FILE_TYPES = (
    "py|pyc|ipynb|js|jsx|ts|tsx|json|jsonl|ya?ml|toml|ini|cfg|conf|config|env|lock|txt|md|rst|csv|"
    "tsv|xml|html?|css|scss|sh|bat|ps1|exe|dll|so|c|h|cpp|hpp|cs|java|jar|go|mod|rs|rb|php|sql|db|"
    "log|pdf|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|mp[34]|zip|tar|gz|pem|key|crt|pub|service|plist"
)
_SEGMENT = r"[\w.*@~+-]{1,80}"
_PATH = (
    rf"(?:~|\.\.?)?(?:/{_SEGMENT}){{1,20}}/?"
    rf"|(?:[A-Z]:|%\w{{1,20}}%|HK\w{{2,20}})(?:\\{_SEGMENT}){{1,20}}"
    rf"|(?:{_SEGMENT}/){{0,12}}\w[\w-]{{0,80}}(?:\.\w{{1,20}}){{0,3}}"
    rf"\.(?:{_FILE_TYPES})(?![\w(]|\.\w)"
    r"|\.[a-z]{2}[\w.-]{0,30}(?:/[\w.-]{1,60}){0,10}(?!\()"
)
# Each pattern's sort, in the order in which they are tried.
_IDENTIFIERS = (
    ("address", r"\d{1,3}(?:\.\d{1,3}){3}(?:[/:]\d{1,5})?(?!\.\d)"),
    ("address", r"[\da-fA-F]{1,4}(?=[\w:]{0,6}[a-fA-F]|[\w:]{0,30}::)(?:::?[\da-fA-F]{1,4}){2,7}"),
    (
        "digits",
        r"\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d{2,5}){3,5}|\+\d{1,3}(?:[ .-]\d{1,8}){3,5}",
    ),
    ("digits", r"\(\d{2,5}\) ?\d{3,4}[ .-]?\d{3,4}|\d{3}\.\d{3}\.\d{4}"),
    ("digits", r"\d{1,6}(?:-\d{1,8}){2,6}|\d{3}-(?!\d{3}0)\d{4}|0\d{1,4}(?:[ -]\d{2,8}){1,5}"),
    (
        "digits",
        r"\d{3,5}(?: \d{2,6}){2,7}|\d{4,5} \d{4,6}"
        r"|\d{9,64}(?![.,]\d)|0\d{2,63}(?![.,]\d)|#\d{3,20}",
    ),
    ("ratio", r"\d{1,4}(?:\.\d)?(?::\d{1,4}){1,3}"),
    (
        "code",
        r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}",
    ),
    ("code", r"(?=\w{0,5}[A-Z])(?=\w{0,5}\d)[A-Z\d]{2,6}(?: (?=[A-Z]{0,3}\d)[A-Z\d]{2,6}){2,7}"),
    ("code", r"\d{2,4}(?:\([a-z\d]{1,2}\)){1,3}"),  # 501(c)(3)
    ("path", _PATH),
    (
        "name",
        r"[A-Za-z_]\w{1,60}(?:(?:\.|::)[A-Za-z_]\w{1,60}){1,6}(?:\(\))?|[A-Za-z_]\w{1,60}\(\)",
    ),
    ("name", r"_{0,2}[A-Za-z][A-Za-z\d]{0,60}(?:_[A-Za-z\d]{1,60}){1,12}_{0,2}|__[a-z]{1,30}__"),
    (
        "name",
        r"[a-z]{2,30}(?:[A-Z][a-z\d]{0,30}){1,10}|(?:[A-Z][a-z]{1,20}){1,6}(?:Error|Exception)",
    ),
    ("code", r"#[\da-fA-F]{6}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"),
    ("code", r"#?[A-Za-z\d]{1,64}(?:[-.](?=[A-Z\d])[A-Za-z\d]{1,32}){0,8}"),
)
_PATTERNS = tuple((sort, re.compile(rf"(?:{p})(?!\w)")) for sort, p in _IDENTIFIERS)
_PROSE = re.compile(r"[a-z]{2,}-\d|[A-Z]?[a-z]{2,}-(?:1\d|20)\d\d|[\d.-]+$|.*[a-z]{2}\.[A-Z\d]")
_MEASURE = re.compile(r"[\d.]+(?:[a-zA-Z]{0,3}-|[x×]\d|-[A-Za-z]+$)")


def read_address(text: str, start: int) -> Value | None:
    if match := _EMAIL.match(text, start):
        return value_at(ValueKind.EMAIL, text, start, match.end(), Name("email", match[1].lower()))
    if not (match := _URL.match(text, start)):
        return None
    url = match[0].rstrip(".,;:!?'’*]")
    if (unopened := url.count(")") - url.count("(")) > 0:
        url = url[: max(len(url.rstrip(")")), len(url) - unopened)].rstrip(".,")
    parts = _URL_PARTS.fullmatch(url)
    assert parts
    scheme, host, path, query, fragment = parts.groups("")
    key = "" if scheme.lower() in ("", "http", "https") else f"{scheme.lower()}:"
    key += host.lower().removesuffix(":443").removesuffix(":80") + unquote(path).rstrip("/")
    if fields := sorted(f for f in query[1:].split("&") if f and not _TRACKING.match(f)):
        key += "?" + unquote("&".join(fields))
    return value_at(ValueKind.URL, text, start, start + len(url), Name("url", key + fragment))


def read_flag(text: str, start: int) -> Value | None:
    match = _FLAG.match(text, start)
    if not match or text[max(0, start - 1) : start] not in " \t\n(['\"“‘/|,":
        return None
    key = match[0]
    if not key.startswith("--") and len(key) <= 5 and key[1:].isalpha():
        key = "-" + "".join(sorted(key[1:]))
    return value_at(ValueKind.FLAG, text, start, match.end(), Name("flag", key))


def read_version(text: str, start: int) -> Value | None:
    if not (match := _VERSION.match(text, start)):
        return None
    dots = match[2].count(".")
    if dots == 3 and not match[1] and all(len(part) < 4 for part in match[2].split(".")):
        return None  # an IP address
    if match[1] == "V" and not dots:
        return None
    if not (match[1] or dots > 1 or match[2].endswith("x")):
        before = [word for word in words_before(text, start) if word not in ("=", ">", "<", "@")]
        counts = is_plural(word_after(text, match.end())) and not dots
        # As a number, "Kotlin 1.10" would equal 1.1.
        product = match[2].endswith("0") and _PRODUCT.search(text, max(0, start - 30), start)
        named = before[-1] in _VERSIONED or (
            dots and (product or _OR_LATER.match(text, match.end()))
        )
        if not named or counts or read_unit(text, match.end()):
            return None
        if not dots and (len(match[2]) == 4 or before[-1] in ("go", "net", "release", "node")):
            return None
    key = match[2].removesuffix(".x") + (f"-{match[3].strip('-')}" if match[3] else "")
    return value_at(ValueKind.VERSION, text, start, match.end(), Name("version", key))


def read_identifier(text: str, start: int) -> Value | None:
    for sort, pattern in _PATTERNS:
        if not (match := pattern.match(text, start)):
            continue
        written = match[0].rstrip(".")
        if _is_identifier(sort, written, text[max(0, start - 1) : start]):
            name = Name(sort, _key(sort, written))
            return value_at(ValueKind.IDENTIFIER, text, start, start + len(written), name)
    return None


def _is_identifier(sort: str, written: str, previous: str) -> bool:
    if sort == "code":
        mixed = any(map(str.isdigit, written)) and any(map(str.isalpha, written))
        return mixed and not _PROSE.match(written) and not _MEASURE.match(written)
    if sort == "path":
        product = written.lower() in ("node.js", "vue.js", "next.js", "react.js", "express.js")
        attached = written[:1] in "/." and previous not in " \t\n(['\"“‘=:"
        return any(map(str.isalpha, written)) and not product and not attached
    if sort == "name":  # A missing space after a full stop, and "Ph.D"
        return not re.fullmatch(r"[A-Za-z]+\.[A-Z][a-z]*", written)
    return True


def _key(sort: str, written: str) -> str:
    if sort in ("digits", "code"):
        return re.sub(
            r"[^\w.]" if sort == "code" else r"\D", "", written.replace("(0)", "")
        ).lower()
    if sort == "path":
        return written.replace("\\", "/").removeprefix("./").rstrip("/")
    return written.removesuffix("()") if sort == "name" else written.lower()
