"""Every mistake is told as file, line, key and what would be right."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import InputError
from arena.config.document import parse
from arena.config.load import load_experiment
from arena.config.mistakes import Mistakes
from arena.config.normalise import KEYS
from arena_agents.minimax.options import MinimaxOptions

HEAD = "game: connect4\nopponents: [RandomAI]\nagents:\n  A:\n    type: minimax\n"


@pytest.mark.parametrize(
    ("line_6", "complaint"),
    [
        ("    dept: 3", r"agents.A.dept: unknown option 'dept'; did you mean 'depth'\?"),
        ("    type: random", r"type: given twice \(first at .*c.yaml:5\)"),
        ("    Type: random", r"agents.A.Type: given twice \(first at .*c.yaml:5\)"),
        ("\tdepth: 3", "use spaces"),
        ("    depth: 0", "agents.A.depth: must be a whole number from 1 to"),
        ("    depth: true", "agents.A.depth: must be a whole number"),
        ("    depth: 2.5", "agents.A.depth: must be a whole number"),
        ("    pruning: maybe", "agents.A.pruning: must be true or false, not maybe"),
        (
            "    weights: [1, 2]",
            r"agents.A.weights: consecutive takes 3 weights, such as \[1, 25, 100\]",
        ),
        ("    weights: [1, 2, .nan]", "agents.A.weights: must be a finite number"),
        ("    weights: [1, 2, 1e10]", "agents.A.weights: a weight may be at most"),
        ("    weights.4: 1", "agents.A.weights.4: there is no item '4'"),
        (
            "    move_order: [0, 1, 2, 2, 4, 5, 9]",
            "agents.A.move_order: .*not moves: 9; repeated: 2; missing: 3 6",
        ),
        ("    move_order: centre_frist", "agents.A.move_order: .*did you mean 'centre_first'"),
        ("    heuristic: discs", "agents.A.heuristic: discs is for othello, not connect4"),
        ("    heuristic: gone.py:score", "agents.A.heuristic: there is no file"),
        (
            "    endgame: true",
            "agents.A.endgame: is for isolation, knights and othello, not connect4",
        ),
        ("    first_move: 7", "agents.A.first_move: '7' is not a move"),
        ("    table: deep", "agents.A.table: .*did you mean 'deeper'"),
        ("    time: 1,5", "agents.A.time: write seconds with a point"),
        ("    sweep: {depth: 3}", "agents.A.sweep.depth: must be a list"),
        ("    sweep: {depth: [2, x]}", "agents.A.depth: must be a whole number"),
        ("    sweep: {depth: [2, '2']}", r"agents.A: gives A\[depth=2\] twice"),
        ("    depends: ['*.dat']", "agents.A.depends: no file"),
        ("  B: {type: minmax}", "agents.B.type: unknown agent 'minmax'; did you mean 'minimax'"),
        ("  B: Blocker", "agents.B.type: Blocker plays nineboard, not connect4"),
        ("  B: {depth: 2}", "agents.B.type: is required"),
        ("  B: 5", "agents.B: must be a shipped name or a mapping"),
        ("seed: 5", "seed: unknown key 'seed'; did you mean 'seeds'"),
        ("seed: &n 5", "seed: unknown key"),
        ("seeds: 0", "seeds: there must be 1 to 1,000,000 seeds"),
        ("seeds: 1e12", "seeds: there must be 1 to 1,000,000 seeds"),
        ("seeds: [1, 1]", "seeds: seed 1 is listed 2 times"),
        ("seeds: [-1]", "seeds: a seed is a whole number from 0"),
        ("openings: [4]", "openings: must be a mapping with the keys plies, file"),
        ("openings: {plys: 4}", "openings: .*did you mean 'plies'"),
        ("openings: {plies: 42}", "openings: Connect Four lasts at most 42 plies"),
        ("openings: {file: book.txt}", "openings: there is no file"),
        ("sprt: {elo0: 5, elo1: 5}", r"sprt: elo1 \(5\) must be above"),
        ("sprt: {alpha: 2}", "sprt: alpha must be less than 0.5"),
        ("time_limit: -1", "time_limit: must be greater than 0"),
        ("anchor: Random", "anchor: unknown agent 'Random'; did you mean 'RandomAI'"),
        ("x: !!python/object/apply:os.getcwd []", "the tag .* has no meaning"),
        ("x: &x [*x]", "nested more than"),
    ],
)
def test_a_mistake_is_placed_and_explained(line_6, complaint, load):
    with pytest.raises(InputError, match=rf"^\S*c\.yaml:6: {complaint}"):
        load(f"{HEAD}{line_6}\n")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", ":1: the file is empty"),
        ("# only a comment\n", ":1: the file is empty"),
        ("- a\n", ":1: this is not a mapping"),
        ("agents: [RandomAI]", ":1: game: is required"),
        ("game: conect4", ":1: game: .*did you mean 'connect4'"),
        ("game: connect4", ":1: agents: is required"),
        ("game: connect4\nagents: [RandomAI]", ":2: agents: one agent has nobody to play"),
        ("game: connect4\nagents: [RandomAI\nseeds: 2", ":3: not valid YAML"),
        ('game: connect4\nagents: {"a\\nb": RandomAI}', ":2: agents: .*a name is one line"),
        ("game: connect4\n# caf\xe9".encode("latin-1"), ":2: not UTF-8"),
        ("#" * (2**20 + 1), ": larger than the limit of 1 MB"),
        ("a: " + "[" * 700, ": nested more than"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_file_that_is_no_config(content, complaint, load):
    with pytest.raises(InputError, match=rf"^\S*c\.yaml{complaint}"):
        load(content)


def test_all_mistakes_are_told_at_once_and_in_order(load):
    with pytest.raises(InputError, match=r"(?s)^3 mistakes:\n\S*:6: .*\n\S*:7: .*\n\S*:8: "):
        load(HEAD + "    depth: x\n    killer: true\nseeds: none\n")


def test_runaway_sizes_are_refused(load):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    hundred = list(range(1, 101))
    for content, complaint in (
        (bomb, "aliases expand to over"),
        (
            HEAD + f"    sweep: {{depth: {hundred}, nodes: {hundred}, time: {hundred}}}",
            "1,000,000 agents",
        ),
        (HEAD + f"    sweep: {{depth: {hundred}}}\nseeds: 1000000", "200,000,000 games"),
    ):
        with pytest.raises(InputError, match=complaint):
            load(content)


@pytest.mark.parametrize(
    ("assignment", "complaint"),
    [
        ("seeds", "write KEY=VALUE"),
        ("agents.B.depth=2", "unknown agent 'B'"),
        ("agents.A.dept=2", "agents.A.dept: unknown option"),
        ("opponents.RandmAI=null", "unknown agent 'RandmAI'; did you mean"),
        ("depth=4", "unknown key .*agents.NAME.OPTION"),
        ("game.x=2", "game: connect4: unknown option 'x'"),
    ],
)
def test_a_mistake_in_set_is_blamed_on_it(assignment, complaint, load):
    with pytest.raises(InputError, match=f"^--set {assignment}: {complaint}"):
        load(HEAD, assignment)


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ("{type: minimax, depth: [1, 2]}", r"write sweep: \{depth: \[1, 2\]\}"),
        ("{type: minimax, heuristic: 'mine:rate'}", "whole name: mine.py:rate"),
        ("./bot", "entered as command,command=./bot"),
    ],
)
def test_a_beginners_mistake_gets_its_cure(options, hint, load, tmp_path):
    (tmp_path / "mine.py").touch()
    with pytest.raises(InputError, match=hint):
        load(f"game: connect4\nagents: {{A: {options}}}\nopponents: [RandomAI]")


WORDS = [
    *KEYS,
    *MinimaxOptions.model_fields,
    "type",
    "sweep",
    "weights.1",
    "plies",
    "name",
    "depends",
]
words = st.sampled_from([*WORDS, "minimax", "RandomAI", "full", "random", "1/2/3", ""])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.floats() | words | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150)
@given(st.dictionaries(words, values, max_size=1), st.dictionaries(words, values, max_size=2))
def test_any_values_give_an_experiment_or_a_clear_error(top, options):
    agents = {"A": {"type": "minimax", **options}}
    try:
        experiment = load_experiment(
            {"game": "connect4", "agents": agents, "opponents": "RandomAI"} | top
        )
    except InputError as error:
        assert "config: " in str(error)
    else:
        assert type(experiment).model_validate_json(experiment.model_dump_json()) == experiment


SET_IN = {"game": "connect4", "agents": {"A": {"type": "minimax"}}, "opponents": "RandomAI"}


@given(st.lists(words | st.sampled_from(["A", "1", "0"]), min_size=1, max_size=4), values)
def test_any_set_is_applied_or_blamed(path, value):
    for prefix in ("", "agents.", "agents.A."):
        try:
            assert load_experiment(SET_IN, [f"{prefix}{'.'.join(path)}={value}"]).pairings
        except InputError as error:
            assert re.search(r"^(--set |config: )", str(error), re.MULTILINE)


@given(st.integers(-3, 260), st.integers(-1, 5), st.integers(-9, 9))
def test_a_set_is_applied_exactly_when_its_value_is_allowed(depth, item, weight):
    sets = [f"agents.A.depth={depth}", f"agents.A.weights.{item}={weight}"]
    if not (1 <= depth <= 249 and 1 <= item <= 3):
        with pytest.raises(InputError, match=r"--set agents\.A\."):
            load_experiment(SET_IN, sets)
        return
    weights = [weight if n == item else usual for n, usual in enumerate([1, 25, 100], start=1)]
    options = load_experiment(SET_IN, sets).agents[0].options
    assert (options.get("depth", 4), options.get("weights", [1, 25, 100])) == (depth, weights)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*"ab1:-,[]{}&*!<>|#%?'\"\\.\t\n\n   \0", "<<: ", "!!int ", "a: "]),
        max_size=15,
    ).map("".join)
)
def test_any_text_is_read_or_refused_with_its_source(text):
    try:
        parse(text, "c.yaml", Mistakes())
    except InputError as error:
        assert str(error).startswith("c.yaml")
