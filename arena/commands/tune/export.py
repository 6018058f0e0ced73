"""The tuned agent as a config that runs from any folder."""

import glob
import io
from collections.abc import Container
from typing import Any

from ruamel.yaml import YAML

from arena.config.document import plain
from arena.games import Game
from arena.model.experiment import AgentSpec, Experiment

from .problem import Problem

_NO_WRAPPING = 2**30


def definition(spec: AgentSpec, game: Game, named: Container[str] = ()) -> dict[str, Any]:
    """Give an agent's options with absolute paths. Those `named` appear even at their default."""
    agent = spec.build(game)
    options = {
        key: value
        for key, value in agent.options.effective(game).items()
        if key in spec.options or (key in named and value not in (None, []))
    }
    if spec.time_limit:
        options["time_limit"] = spec.time_limit
    own_files = set(map(str, agent.user_code.files if agent.user_code else ()))
    if depends := [glob.escape(file) for file in spec.files if file not in own_files]:
        options["depends"] = depends
    return {"type": spec.type, **options}


def tuned_definition(problem: Problem, spec: AgentSpec) -> dict[str, Any]:
    agent = problem.agent
    written = (key for key, value in agent.definition.items() if value is not None)
    named = {agent.spelled(key).partition(".")[0] for key in (*written, *problem.space)}
    return definition(spec, problem.game, named)


def config_text(problem: Problem, check: Experiment) -> str:
    """Write the check on fresh seeds as a config, which plays the same games when it is run."""
    seeds = check.seeds
    unbroken = seeds[-1] - seeds[0] + 1 == len(seeds)
    openings = problem.openings.model_dump(mode="json", exclude_defaults=True)
    limits = check.limits.model_dump(exclude_defaults=True)
    if check.limits.memory_limit:
        limits["memory_limit"] = f"{check.limits.memory_limit / 2**20} MB"
    config = {
        "game": check.game_to_find,
        "seeds": f"{seeds[0]}-{seeds[-1]}" if unbroken else list(seeds),
        **({"openings": openings} if openings else {}),
        **limits,
        "agents": {spec.name: tuned_definition(problem, spec) for spec in check.agents},
        "opponents": {spec.name: definition(spec, problem.game) for spec in check.opponents},
    }
    return "# The starting agent and the tuned one, on the seeds of the check.\n" + _yaml(config)


def inline(options: dict[str, Any]) -> str:
    """Write a definition on one line, as the command line takes an AGENT."""
    return _yaml(options, flow=True).strip()


def _yaml(value: dict[str, Any], flow: bool | None = None) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = flow, _NO_WRAPPING
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(plain(value), text)
    return text.getvalue()
