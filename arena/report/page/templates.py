"""The HTML templates beside this file, with the filters that they use."""

import jinja2

from ...text import plural, shorten
from ...verdicts.wording import percent, whole_percent
from .replays import excerpt

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("arena.report.page", ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
TEMPLATES.filters.update(
    {each.__name__: each for each in (excerpt, percent, plural, shorten, whole_percent)}
)
