"""Variables that a heuristic reads, and that the program, not its move code, keeps up to date."""

import ast
import dataclasses
from types import ModuleType
from typing import Any

from arena.games import Game

from ...calling.replay import Driver, Update, World
from ...calling.rules import Constant, Parts, Path, Rule, Unexplained, follow
from .. import names
from ..project import Project, methods_of
from .copies import fields_of, looks_like_a_tally, objects_in, part_at


def left_stale(
    driver: Driver, project: Project, game: Game, world: World, copies: list[Any]
) -> list[Path]:
    """Find what the heuristic reads, and the replays never change, though other code does."""
    own = project.reached_from(driver.move, project.function)
    others = [f for f, _ in project.members if f not in own and not names.is_a_maker(f.__name__)]
    suspects = (project.stored_by(others) | project.changes.from_outside) - project.stored_by(own)
    suspects &= project.names_used_by(project.function)
    paths = [
        (*path, name)
        for path, part in objects_in(world, game).items()
        for name, value in (fields_of(part) or {}).items()
        if name in suspects and looks_like_a_tally(name, value)
    ]
    return [path for path in paths if len({repr(part_at(copy, path)) for copy in copies}) == 1]


def updates_for(stale: list[Path], project: Project, world: World) -> tuple[Update, ...]:
    """Find a way to bring each up to date. Give none unless all have one."""
    updates = [_update_for(path, project, world) for path in stale]
    return tuple(dict.fromkeys(filter(None, updates))) if all(updates) else ()


def _update_for(path: Path, project: Project, world: World) -> Update | None:
    """Find a line such as `self.won = self.boards_won(self.cells)`, or a method that sets it."""
    owner, wanted = path[:-1], path[-1]
    methods = methods_of(type(follow(world, owner)))
    for node in (node for method in methods for node in ast.walk(project.node_of(method))):
        match node:
            case ast.Assign(
                [ast.Attribute(_, name)], ast.Call(ast.Attribute(ast.Name("self"), helper), given)
            ) if name == wanted:
                attributes = tuple(each.attr for each in given if isinstance(each, ast.Attribute))
                if len(attributes) == len(given):
                    return Update(owner, helper, attributes, name)
    for method in methods:
        is_plain = len(names.parameters_of(method)) == 1 and not names.is_a_maker(method.__name__)
        if is_plain and not project.searches(method) and wanted in project.stored_by([method]):
            return Update(owner, method.__name__)
    return None


def with_traps(rule: Parts, stale: list[Path]) -> Parts:
    """Make a rule stop whatever looks at these variables."""
    for path in stale:
        rule = _with_a_rule(rule, path, Unexplained(path[-1]))
    return rule


def without_memories(rule: Parts, project: Project, game: Game, world: World) -> Parts:
    """Make a rule blank each attribute in which the heuristic keeps what it has worked out."""
    stored = project.stored_by(project.reached_from(project.function))
    for path, part in objects_in(world, game).items():
        fields = {} if isinstance(part, ModuleType) else fields_of(part) or {}
        for name in sorted(stored & fields.keys()):
            has_no_rule = isinstance(_rule_at(rule, (*path, name)), Unexplained | None)
            if fields[name] is None and has_no_rule:
                rule = _with_a_rule(rule, (*path, name), Constant(None))
    return rule


def _rule_at(rule: Rule | None, path: Path) -> Rule | None:
    for key in path:
        rule = dict(rule.rules).get(key) if isinstance(rule, Parts) else rule
    return rule


def _with_a_rule(rule: Rule | None, path: Path, new: Rule) -> Parts:
    parts = rule if isinstance(rule, Parts) else Parts(())
    rules = dict(parts.rules)
    rules[path[0]] = _with_a_rule(rules.get(path[0]), path[1:], new) if path[1:] else new
    return dataclasses.replace(parts, rules=tuple(rules.items()))
