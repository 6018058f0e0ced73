"""Keeping users' text plain text, wherever it is written."""

import re

from arena.common.text import cut_middle

# Control characters, line breaks, lone surrogates, and marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")
_MINUS = re.compile(r"(?:^|(?<=[\[ ]))-(?=\d)")
_MARKDOWN = re.compile(
    r"[\\`*|~$#@{}]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # between letters, an underscore is plain already
    r"|(?<=\])[(\[:]"  # and brackets are, unless they go on to make a link
    r"|:(?=//)|(?<=www)\."
)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # they would extend a \\ before them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "µ": r"$\mu$",
        "`": r"\textasciigrave{}",
    }
)
_FIRST_COMBINING_MARK = "\u0300"  # the characters before it, such as µ, take one column each
_ROOT = r"(?:/|[A-Za-z]:[\\/]+|\\\\+)"
_FOLDERS = re.compile(  # of an absolute path, which has spaces only between quotes
    rf"""(?<=["']){_ROOT}(?:[^\\/"'\n]+[\\/]+)+(?=[^\\/"'\n]*["'])"""
    rf"""|(?:(?<![^\s"'`(\[{{=,:<>])|(?<=file://)){_ROOT}(?:[^\\/\s"'<>]+[\\/]+)+"""
)
_SECRET = re.compile(  # a long word with a digit in it; a game's `token = "X"` is none
    r"""(?i)((?:api_?key|token|secret|passw)\w{0,20}["']?(?:: str)?\s{0,9}[:=]\s{0,9}["']?)"""
    r"(?=[\w+-]{0,200}\d)[\w+-]{12,}(?![\w(\[])[\w./+=-]*"
)


def one_line(text: str) -> str:
    """Blank whatever could move a terminal's cursor, or break out of a table's row."""
    return _UNPRINTABLE.sub(" ", text)


def for_spreadsheet(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def without_folders(text: str) -> str:
    """Cut absolute paths to their last part, as the folders above name a machine's user."""
    return _FOLDERS.sub("…/", text)


def without_secrets(text: str) -> str:
    """Hide the value in `api_key = "sk-..."` and the like."""
    return _SECRET.sub(r"\1…", text)


def for_markdown(text: str) -> str:
    if re.fullmatch(r"<[\d.]+", text):  # a p-value, which no renderer takes for a tag
        return text
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)


def for_latex(text: str) -> str:
    parts = (part.translate(_LATEX) for part in _MINUS.split(one_line(text)))
    return "$-$".join(re.sub("-(?=-)", "-{}", part) for part in parts)


def for_plot(text: str, longest: int = 60) -> str:
    """Make a label that is never read as mathematics. A long one loses its middle."""
    return cut_middle(one_line(text), longest).replace("$", r"\$")


def width(text: str) -> int:
    """Count the columns that text takes up in a terminal."""
    if text.isascii() or max(text) < _FIRST_COMBINING_MARK:
        return len(text)
    import wcwidth  # its tables are slow to load, and most runs need none

    return wcwidth.width(text)
