"""The templates that the pages are made from, and the filters that they may use."""

import functools

import jinja2

from arena.common.text import plural, shorten
from arena.report.escape import without_folders, without_secrets
from arena.report.wording import percent, whole_percent

from .replays import excerpt


def sort_key(value: object) -> object:
    """Give what a cell sorts by. With "" it goes last."""
    if value is None or value != value:
        return ""
    return int(value) if isinstance(value, bool) else value


def _shown(value: object) -> object:
    return _fit_to_share(value) if type(value) is str else value


@functools.lru_cache(maxsize=4096)  # the cells of a large table are much alike
def _fit_to_share(text: str) -> str:
    """Pages are handed on, so none holds an absolute path or a key."""
    return without_secrets(without_folders(text))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("arena.report.page", ""),
    autoescape=True,
    finalize=_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
TEMPLATES.filters.update(
    {each.__name__: each for each in (excerpt, percent, plural, shorten, sort_key, whole_percent)}
)
