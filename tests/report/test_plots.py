import io
import itertools

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba

from arena import plots
from arena.common.errors import InputError
from arena.report.plots.parts import new_figure, render, styled


def test_scores_are_drawn_where_the_table_has_them(stored_run):
    results = stored_run(["a"], ["x"], seeds=12)
    bars, dots = plots.score_by_opponent(results).axes[0].collections[:2]
    row = results.pairings.iloc[0]
    assert dots.get_offsets()[0, 0] == row["score"]
    assert bars.get_segments()[0][:, 0].tolist() == [row["score_low"], row["score_high"]]
    assert tuple(dots.get_facecolor()[0]) != to_rgba("white")


def test_the_grid_has_each_variant_in_its_place(stored_run, variants):
    results = stored_run(variants("A", [1, 2, 3], ["l", "c"]), ["x"])
    mesh = plots.option_grid(results, "depth", "order").axes[0].collections[0]
    assert mesh.get_array().ravel().tolist() == results.pairings["score"].tolist()
    with pytest.raises(InputError, match="did you mean 'depth'"):
        plots.option_effect(results, "dept")


@pytest.mark.parametrize("plot", [plots.score_by_opponent, plots.head_to_head, plots.ratings])
def test_forty_names_fit_without_overlapping(stored_run, variants, plot):
    figure = plot(stored_run(variants("A", range(20), ["left_to_right", "centre"]), ["x"], seeds=2))
    FigureCanvasAgg(figure).draw()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert len(boxes) >= 40
    assert all(box.x0 >= 0 for box in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


def test_dollars_are_not_mathematics(stored_run):
    svg = render(plots.head_to_head(stored_run([r"$\nosuch{$", "$a$"])), "svg").decode()
    assert "DejaVuSans-" in svg
    assert "Oblique" not in svg  # the font of a variable in a formula


def test_formats_and_characters_that_no_font_has(recwarn):
    figure = styled(lambda: new_figure(2, 1, "深蓝 \U0010fffd"))()
    starts = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}
    assert all(render(figure, kind).startswith(start) for kind, start in starts.items())
    assert not recwarn.list


def test_a_name_is_escaped_once_in_a_panels_title(stored_run):
    axes = plots.score_by_opponent(stored_run(["a"], ["$x"])).axes[0]
    assert axes.get_title() == "against\n\\$x"


def test_a_png_is_the_picture_that_savefig_gives(stored_run):
    results, saved = stored_run(["a", "b", "c"]), io.BytesIO()
    with matplotlib.rc_context({"text.hinting": "no_hinting"}):
        plots.head_to_head(results).savefig(saved, dpi=130, pil_kwargs={"compress_level": 3})
    figure = plots.head_to_head(results)
    assert render(figure, "png") == saved.getvalue()
    assert figure.dpi == 100


def test_a_name_without_a_font_gets_one_warning(stored_run, monkeypatch, caplog, write):
    monkeypatch.setattr("arena.report.plots.parts._has_font", lambda character: False)
    monkeypatch.setattr("arena.report.plots.parts._warned_of", set())
    write(results := stored_run(["深蓝", "b"]))
    assert caplog.text.count("No font that arena uses can draw 深蓝") == 1
    assert "No font that arena uses" in (results.folder / "report.html").read_text("utf-8")
