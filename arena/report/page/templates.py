"""The HTML templates beside this file, with the filters that they use."""

import jinja2

from arena.common.text import plural, shorten
from arena.report.answer.wording import percent, whole_percent
from arena.report.tables.escape import without_folders

from .replays import excerpt


def _shown(value: object) -> object:
    """Pages are handed on, so none holds an absolute path."""
    return without_folders(value) if type(value) is str else value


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
    {each.__name__: each for each in (excerpt, percent, plural, shorten, whole_percent)}
)
