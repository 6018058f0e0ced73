import pytest

from arena import plots
from arena.common.errors import InputError
from arena.report.file_names import run_plots


def lines_of(axes):
    return [line.get_xydata().T.tolist() for line in axes.lines]


def legend_of(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_score_and_nodes_by_depth_have_a_line_for_each_order(stored_run, variants):
    def edit(game):
        effort = game.first._replace(nodes=len(game.moves))
        return game._replace(first=effort, second=effort)

    results = stored_run(variants("A", [8, 2, "full", 4], ["l", "c"]), ["x", "y"], edit=edit)
    score, nodes = plots.option_curve(results, "depth").axes
    against_y = plots.option_curve(results, "depth", "order", opponent="y").axes[0]
    standings = results.standings.set_index("agent")
    pairings = results.pairings.query("opponent == 'y'").set_index("agent")
    for number, order in enumerate("lc"):
        names = [f"A[depth={depth},order={order}]" for depth in (2, 4, 8)]
        for axes, column in (
            (score, standings["score"]),
            (nodes, standings["nodes_per_move"]),
            (against_y, pairings["score"]),
        ):
            assert lines_of(axes)[number] == [[2, 4, 8], pytest.approx(column[names].tolist())]
    assert legend_of(score) == ["order=l", "order=c"]
    assert "no number: full" in score.figure.get_supxlabel()
    assert next(iter(run_plots(results.experiment))) == "curve_1_depth_order"
    with pytest.raises(InputError, match="no numbers"):
        plots.option_curve(results, "order")


def test_agents_that_sweep_one_option_share_a_plot(stored_run, variants):
    results = stored_run(variants("A", [1, 2], ["l"]) + variants("B", [2, 3], ["l"]), ["x"])
    score = plots.option_curve(results, "depth").axes[0]
    assert [places for places, _ in lines_of(score)] == [[1, 2], [2, 3]]
    assert legend_of(score) == ["A", "B"]
    assert len(plots.option_curve(results, "depth", agent="B").axes[0].lines) == 1


@pytest.mark.parametrize(
    ("in_order", "places"),
    [
        (["step_9", "step_10", "step_100"], [9, 10, 100]),
        (["study_100", "study_200", "study_300"], [100, 200, 300]),
        (["v1.9", "v1.10", "v2.0"], [0, 1, 2]),
        (["temp_0.1", "temp_0.25", "temp_1.5"], [0.1, 0.25, 1.5]),
        (["s_500k", "s_750k", "s_1M"], [5e5, 7.5e5, 1e6]),
        (["v0.9", "v0.10", "v0.11"], [9, 10, 11]),
        (["run2_ep5", "run2_ep10", "run2_ep15"], [5, 10, 15]),
    ],
)
def test_numbered_agents_are_rated_in_their_order(stored_run, in_order, places):
    results = stored_run([*sorted(in_order), "Random"])
    ratings = results.standings.set_index("agent")["rating"]
    axes = plots.rating_curve(results).axes[0]
    assert lines_of(axes)[0] == [places, ratings[in_order].tolist()]
    assert legend_of(axes) == ["Random"]
    assert "rating_curve" in run_plots(results.experiment)


@pytest.mark.parametrize("names", [["a1", "b2", "c3"], ["student1", "student2", "student3"]])
def test_without_numbers_that_count_there_is_no_curve(stored_run, names):
    results = stored_run(names)
    assert not [name for name in run_plots(results.experiment) if "curve" in name]
    with pytest.raises(InputError, match="differ in their numbers"):
        plots.rating_curve(results)
