"""What people call things. A name only says what is worth trying: evidence decides."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from arena.games import Game
from arena.usercode.stand_ins import Missing


def _words(*patterns: str) -> Callable[[str], bool]:
    """Match a name's words, so that `maxPlayer` and `_max_player` are alike."""
    pattern = re.compile("|".join(patterns))

    def fits(name: str) -> bool:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_")
        return pattern.search(words) is not None

    return fits


# Arguments and variables.

is_a_board = _words(
    r"board|grid|state|(?<!end)(?<!end_)game(?!r|_phase|_stage)|^env|field|matrix|^table(ro|au)?$|tabuleiro|plateau|brett",
    r"^(pits|ring|node|cells|b|g|s|bd|mat|arr|array|position|pos|masks|text)$",
)
is_a_side = _words(
    r"player|piece|mark|colou?r|side|symbol|token|dis[ck]|chip|turn|stone|tile|coin|who|team|role",
    r"jog|joueur|jugador|spieler|gamer|proponent|agent",
    r"^(comp(uter)?|cpu|bot)$",
    r"^(id|me|p|num|number|ai|own|sign|position|shade)$|_id$|^myid",
)
is_a_colour = _words(  # in chess
    r"colou?r(_to_\w+)?$|^(side|player|turn)$",
    r"(^|(^|_)(is|am|as|plays?|playing)_?)(white|black)(s?_?(turn|to_\w+|player|side))?$",
)
is_an_opponent = _words(r"opp|enem|other|human|rival|advers|foe|them|^user$|^min_?(player|piece)")
is_a_flag = _words(r"maximi|^is_?max|^max(_turn)?$|^(is_)?(my|ai|our|own)_turn|^is_(ai|me)")
is_the_turn = _words(
    r"minimi|^is_?min|^is_player$",
    r"turn$|^turn|^tour$|(to_?|2)(move|play)|^stm$|whose|^vez|^curr?(ent)?$|player_?(num|no)?_?to",
    r"^(curr?(ent)?|active|next|moving)"
    r"(_?(player|piece|colou?r|side|symbol|stone|mark|token|disc|id|idx|index|p))+$",
)
is_an_ending = _words(
    r"win|won|over|done|end|finish|terminal|result|draw|tie|running|status|outcome|utility"
)
is_whether_it_is_over = _words(r"(^|_)(done|over|finished|terminal|ended|gameover|winner)$")
is_a_phase = _words(r"end_?game|mid(dle)?_?game|phase|stage|opening|(^|_)late(_|$)")
is_a_depth = _words(r"depth|^ply|plies|level|difficulty|look_?ahead|^d$")
is_a_last_move = _words(r"move$|action|^last$")
is_a_square = _words(r"loc|pos")
is_a_row = _words(r"(^|_)(row|r|y|i|line|linha|ligne|fila)(_?(idx|index|num))?$")
is_a_column = _words(r"(^|_)(col|column|c|x|j|coluna|colonne)(_?(idx|index|num))?$")
is_a_summary = _words(r"mini|macro|meta|big|main|global|won|winner|status|outer|large|super")
is_one_small_board = _words(
    r"^(next|active|forced|target|allowed|playable)_?(\w+_)?(board|grid|box|square|block)",
    r"(board|grid|box|square|block)_?(to_?play|idx|index|num|id$)",
)
is_every_cell = _words(r"small|sub|local|total|full|cells|micro|inner")
is_a_template = _words(r"empty|init|start|blank|default")
is_a_fen = _words(r"(^|_)fen")
is_a_config = _words(r"conf|cfg")
is_a_weight = _words(r"weight|extra|bonus|value|score")
is_a_count = _words(r"score|count|num|total")

# Measures.

is_a_height = _words(r"rows|height|^h$|^n_?row|row_count")
is_a_width = _words(r"cols|columns|width|^w$|^n_?col|col(umn)?_count")
is_a_size = _words(r"size|^dim|^n$|length")
is_a_line_length = _words(
    r"^(n_?)?connect(_?n|_?len\w*)?$|in_?a_?row|win_?(len|n|count|cond)|^k$|to_win"
)
is_a_store = _words(r"store|basket|mancala|kalah|score|goal|home|bank|points|well|pots?$")
is_a_count_of_pits = _words(r"pits|holes|houses|pockets|bins")
is_a_count_of_seeds = _words(r"seeds|stones|beans|marbles|pebbles")

# Constants.

is_a_piece_constant = _words(
    r"^[a-z]+$|piece|player|colou?r|symbol|mark|dis[ck]|stone|token|side|id$|num$"
)
is_own = _words(r"^(ai|bot|comp(uter)?|cpu|agent|me|my|own|max)(_|$)|^my")

# Functions, classes and files.

is_a_move = _words(
    r"move|play|drop|place|put|apply|step|result|sow|insert|add|set|make|push|turn|action|next",
    r"mark|update|flip|coloca|jou|jog|succ|child|select|choose|distribute|perform|execute|do_|go",
)
is_a_usual_move = _words(
    r"^(make|apply|do|play|execute|perform|take)_?(a_)?(move|turn|action)$",
    r"^(play|move|step|result|drop_?\w*|place_?\w*|sow\w*)$",
)
is_no_move = _words(
    r"^(is|can|has|check|test|draw|print|show|display|render|on|handle|ask)(_|$)",
    r"^(unmake|remove|save|load)(_|$)|undo|click|animat|^main$",
    r"valid|legal|possible|available|best|random|minimax|alpha|search|eval|heuristic",
)
is_a_maker = _words(
    r"create|make|new|init|empty|start|blank|build|gen|setup|set_up|reset|restart|cria|clear"
)
is_a_set_up = _words(r"^(set|load|init|start|new|prepare|pre_?comp|build|gen|create|config|reset)")
is_a_free_row = _words(r"row|free|open|empty|avail|lowest|bottom|height|linha|ligne")
is_a_kind_of_move = _words(r"move$|action|^(point|pos(ition)?|coord(inate)?s?|square|location)$")
is_a_file_of_rules = _words(
    r"board|game|state|rule|logic|env|core|position|othello|connect|mancala|gomoku"
)
is_a_test = _words(r"^test|_test$|tests$")


def is_either_side(name: str) -> bool:
    return is_a_side(name) or is_an_opponent(name)


def is_either_side_in(game: Game, name: str) -> bool:
    """In chess, a name such as `is_white` counts too."""
    return is_either_side(name) or (game.is_chess and is_a_colour(name))


def is_a_measure(name: str) -> bool:
    """`pits` may be the board itself, but `num_pits` is a measure."""
    if is_a_height(name) or is_a_width(name) or is_a_size(name):
        return True
    is_a_number = is_a_line_length(name) or is_a_count_of_pits(name) or is_a_count_of_seeds(name)
    return is_a_number and (not is_a_board(name) or "num" in name.lower())


def has_a_role(name: str) -> bool:
    """Say whether an argument's name suggests a side, a depth or the like."""
    of_a_move = is_a_last_move(name) or is_a_row(name) or is_a_column(name)
    return of_a_move or any(
        fits(name) for fits in (is_either_side, is_a_flag, is_a_depth, is_a_config, is_a_board)
    )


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


def required_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(filter(is_required, parameters_of(function)))


def is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty
