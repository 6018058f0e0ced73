"""What people call things. A name only says what is worth trying: evidence decides."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from arena.usercode.stand_ins import Missing


def _words(pattern: str) -> Callable[[str], bool]:
    """Match a name's words, so that `maxPlayer` and `_max_player` are alike."""

    def fits(name: str) -> bool:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_")
        return re.search(pattern, words) is not None

    return fits


is_a_board = _words(
    r"board|grid|state|game|^env|field|matrix|^table(ro|au)?$|tabuleiro|plateau|brett|^(pits|ring|node"
    r"|cells|b|g|s|bd|mat|arr|array|position|pos|masks|text)$"
)
is_a_side = _words(
    r"player|piece|mark|colou?r|side|symbol|token|dis[ck]|chip|turn|stone|tile|coin|who|team|role|jog"
    r"|joueur|jugador|spieler|proponent|agent|^(id|me|p|num|number|ai|own|sign|position|shade)$|_id$|^myid"
)
is_an_opponent = _words(r"opp|enem|other|human|rival|advers|foe|them|^min_?(player|piece)")
is_a_flag = _words(
    r"maximi|minimi|^is_?m(ax|in)|^m(ax|in)(_turn)?$|^(is_)?(my|ai|our|own)_turn|^is_(ai|me|player)"
)
is_the_turn = _words(
    r"turn$|^turn|to_?(move|play)|whose|^vez|^curr?(ent)?$|^(curr?(ent)?|active|next|moving)(_?(player|piece"
    r"|colou?r|side|symbol|stone|mark|token|disc|id|idx|index|p))+$|player_?(num|no)?_?to"
)
is_an_ending = _words(
    r"win|won|over|done|end|finish|terminal|result|draw|tie|running|status|outcome|utility"
)
is_a_depth = _words(r"depth|^ply|plies|level|difficulty|look_?ahead|^d$")
is_a_last_move = _words(r"move$|action|^last$")
is_a_row = _words(r"(^|_)(row|r|y|i|line|linha|ligne|fila)(_?(idx|index|num))?$")
is_a_column = _words(r"(^|_)(col|column|c|x|j|coluna|colonne)(_?(idx|index|num))?$")
is_a_height = _words(r"rows|height|^h$|^n_?row|row_count")
is_a_width = _words(r"cols|columns|width|^w$|^n_?col|col(umn)?_count")
is_a_size = _words(r"size|^dim|^n$|length")
is_a_line_length = _words(
    r"^(n_?)?connect(_?n|_?len\w*)?$|in_?a_?row|win_?(len|n|count|cond)|^k$|to_win"
)
is_a_count_of_pits = _words(r"pits|holes|houses|pockets|bins")
is_a_count_of_seeds = _words(r"seeds|stones|beans|marbles|pebbles")
is_a_config = _words(r"conf|cfg")
is_a_piece_constant = _words(
    r"^[a-z]+$|piece|player|colou?r|symbol|mark|dis[ck]|stone|token|side|id$|num$"
)
is_own = _words(r"^(ai|bot|comp(uter)?|cpu|agent|me|my|own|max)(_|$)|^my")
is_a_move = _words(
    r"move|play|drop|place|put|apply|step|result|sow|insert|add|set|make|push|turn|action|next|mark"
    r"|update|flip|coloca|jou|jog|succ|child|select|choose|distribute|perform|execute|do_|go"
)
is_a_usual_move = _words(
    r"^((make|apply|do|play|execute|perform|take)_?(a_)?(move|turn|action)|play|move|step|result|drop_?\w*|place_?\w*|sow\w*)$"
)
is_no_move = _words(
    r"^(is|can|has|check|test|draw|print|show|display|render|undo|unmake|remove|save|load|on|handle|ask)(_|$)"
    r"|valid|legal|possible|available|best|random|undo|minimax|alpha|search|eval|heuristic|click|animat|^main$"
)
is_a_maker = _words(
    r"create|make|new|init|empty|start|blank|build|gen|setup|set_up|reset|restart|cria|clear"
)
is_a_free_row = _words(r"row|free|open|empty|avail|lowest|bottom|height|linha|ligne")


def is_a_measure(name: str) -> bool:
    measures = (
        is_a_height,
        is_a_width,
        is_a_size,
        is_a_line_length,
        is_a_count_of_pits,
        is_a_count_of_seeds,
    )
    return any(fits(name) for fits in measures) and not (
        is_a_board(name)
        and not is_a_size(name)
        and "num" not in name.lower()
        and not is_a_height(name)
        and not is_a_width(name)
    )


def has_a_role(name: str) -> bool:
    """Say whether an argument's name suggests a side, a depth or the like."""
    roles = (
        is_a_side,
        is_an_opponent,
        is_a_flag,
        is_a_depth,
        is_a_last_move,
        is_a_row,
        is_a_column,
        is_a_config,
        is_a_board,
    )
    return any(fits(name) for fits in roles)


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """List the parameters that can be given by place."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, TypeError):  # compiled code may not say
        return []
    usable = (each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)
    return [
        each.replace(default=None) if isinstance(each.default, Missing) else each for each in usable
    ]


def is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty
