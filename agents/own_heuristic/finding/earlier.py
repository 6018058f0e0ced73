"""Whether a game that release 0.1 or 0.2 has stored was played with the call that is right."""

from types import ModuleType

from ..calling.layout import Layout
from ..calling.reading import KAGGLE_FORM, UDACITY_FORM, Built, Given, Reading
from .evidence import BY_WON_GAMES, Rival
from .trial import Trial


def may_differ_from_0_2(rival: Rival, stated: Layout) -> bool:
    """Those releases swapped the colours, and called the searching side by the second symbol."""
    reading, board, owner = rival.reading, rival.reading.board, rival.reading.owner
    if reading.arguments == UDACITY_FORM:
        return False
    roles = tuple(each for each in reading.arguments if not isinstance(each, Given))
    is_prepared = isinstance(owner, Built) and (owner.set_up or isinstance(owner.kind, ModuleType))
    is_plain = roles and roles == KAGGLE_FORM[: len(roles)] and reading.returns is None
    if is_prepared or not is_plain or not isinstance(board, Layout):
        return True
    layout = stated.with_(type=board.type, index=stated.index or "row_column")
    if not stated.symbols and board.symbols == (0, 1, -1) and reading.takes_a_side:
        layout = layout.with_(symbols=board.symbols)
    scores_for = "first"
    if len(reading.arguments) == 1 and not stated.symbols:  # they too went by won games
        if not (reading.recolours and reading.remark.endswith(BY_WON_GAMES)):
            return True
        scores_for = str(reading.scores_for)
    old = Reading(layout, reading.arguments, layout.pieces, reading.owner, scores_for, True)  # type: ignore[arg-type]
    return not Rival(old, Trial(rival.trial.bench, old)).is_like(rival)
