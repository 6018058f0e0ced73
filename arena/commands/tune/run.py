"""A whole tuning in one folder: the search, the play-off, the check and their files."""

from dataclasses import replace
from pathlib import Path

from arena.common.progress import Progress
from arena.config.normalise import unused_name
from arena.model.experiment import AgentSpec, Experiment
from arena.model.store import open_store
from arena.report import names
from arena.report.files import write_csv, write_text
from arena.report.folder import Report
from arena.report.ownership import OwnFiles, writing_in
from arena.report.results import Results
from arena.report.style import save
from arena.running.session import RunOptions, Session

from .export import config_text, tuned_definition
from .importance import importances
from .outcome import Tuning, trial_table
from .plan import Plan
from .plots import options_plot, search_plot
from .problem import Problem
from .search import Search, Trial, play_off, search
from .stages import StageRunner
from .verdict import gain, replayed_seeds, untried, verdict, warn_of_repeats, warn_of_trials


def run_tuning(
    problem: Problem, plan: Plan, folder: Path, options: RunOptions, seed: int
) -> Tuning:
    everyone = plan.search.model_copy(update={"agents": (problem.agent.start, *problem.extremes)})
    warn_of_repeats(plan)
    wanted = [*names.run_files(plan.check), *names.TUNING, names.TUNED_CONFIG]
    with writing_in(folder, wanted) as own:
        with open_store(folder, create=True) as store:
            with Session(options, store) as session:
                to_try = (problem.agent.start, *everyone.opponents)
                session.check(everyone, tasks=plan.games, to_try=to_try)
                session.wait_until_ready()
                with Progress(plan.games, shown=options.progress) as bar:
                    wrong_before = None
                    # Once a heuristic's tables prove wrong, no earlier score can be trusted.
                    while wrong_before != session.identities.wrong_tables:
                        wrong_before = set(session.identities.wrong_tables)
                        runner = StageRunner(session, store, bar, plan.games)
                        searched = search(problem, plan, runner, seed)
                        winner = play_off(searched.trials, plan, runner)
                        check = _check(problem, plan, winner.spec)
                        runner.play(check, check.agents)
                    runner.finish()
                check = session.identities.applied(check)
            # No game is missing by now; this makes the folder an ordinary run of the check.
            with Session(replace(options, progress=False), store) as session:
                check = session.play(session.check(check))
            results = Results(folder, check, store.games(check))
        warn_of_trials(searched.trials, runner.first_fault)
        return _write(problem, plan, searched, winner, results, own)


def _check(problem: Problem, plan: Plan, winner: AgentSpec) -> Experiment:
    start = problem.agent.start
    name = unused_name(f"{start.name}-tuned", [spec.name for spec in plan.check.entrants])
    tuned = winner.model_copy(update={"name": name, "family": name, "family_parts": None})
    check = plan.check.model_copy(update={"agents": (start, tuned)})
    return check.model_copy(update={"config": config_text(problem, check)})


def _write(
    problem: Problem,
    plan: Plan,
    searched: Search,
    winner: Trial,
    results: Results,
    own: OwnFiles,
) -> Tuning:
    trials = searched.trials
    inside = [(trial.point, trial.score) for trial in trials if trial.point is not None]
    tuning = Tuning(
        options=winner.values,
        agent=tuned_definition(problem, winner.spec),
        difference=gain(results),
        verdict=verdict(results, plan),
        importance=importances(problem.space, *zip(*inside, strict=True)),
        trials=trial_table(trials, winner),
        results=results,
        untried=untried(problem, searched.combinations),
    )
    name = problem.agent.name
    trials_file, text_file, search_picture, importance_picture = names.TUNING
    write_text(own.claim(names.TUNED_CONFIG), [results.experiment.config])
    write_csv(own.claim(trials_file), tuning.trials)
    write_text(own.claim(text_file), [f"{tuning}\n"])
    fair = not replayed_seeds(results, plan)
    figure = search_plot(name, trials, winner, tuning.difference, fair=fair)
    save(figure, own.claim(search_picture))
    figure = options_plot(problem.space, trials, winner, tuning.importance)
    save(figure, own.claim(importance_picture))
    Report(results, own).write()
    return tuning
