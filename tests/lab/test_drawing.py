"""The picture of a match says what is true of it, and its file follows the rule for outputs."""

from pathlib import Path

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import rps_cp
from rps_cp.lab import drawing
from rps_cp.lab.scene import Standing, point, scene_of
from rps_cp.lattice.hands import members

from support import HARDEST, ROOT, cli, save, small_instance, true_plays

pytestmark = pytest.mark.usefixtures("warm_workers")

FOUR_HANDS = ROOT / "examples" / "four-hands.in"


def test_the_scene_of_the_tutorial():
    instance = rps_cp.read_instance(FOUR_HANDS)
    scene = scene_of(instance, rps_cp.replay(instance, [3, 2, 1, 4]))
    arrows = {(*point(move.source), move.won): arrow for move, arrow in scene.arrows.items()}

    def having(standing):
        return {key for key, arrow in arrows.items() if arrow.standing is standing}

    assert having(Standing.SHORT_OF_HANDS) == {(1, 0, True), (2, 0, True), (2, 0, False)}
    assert having(Standing.TOO_LONG) == {(4, 0, False), (4, 2, False)}
    assert having(Standing.PRUNED) == {(3, 2, False), (5, 0, False), (5, 2, False)}
    assert {point(move.source) for move in scene.last_wins} == {(2, 0), (5, 0), (5, 2)}
    demands = [list(members(scene.arrows[move].demand)) for move in scene.play]
    assert demands == [[1, 3], [2, 4], [1], [4]]


def test_any_play_follows_the_edges_and_a_winning_one_is_never_ruled_out():
    for instance in map(small_instance, range(40)):
        for hands in [*sorted(true_plays(instance))[:3], instance.hands, (1, 1), ()]:
            played = rps_cp.replay(instance, hands)
            scene = scene_of(instance, played)
            arrows = [scene.arrows[move] for move in scene.play]
            positions = [*(move.source for move in scene.play), scene.stopped_at]
            assert [arrow.target for arrow in arrows[:-1]] == positions[1:-1]
            assert all(scene.arrows[move].demand >> hand & 1 for move, hand in scene.play.items())
            assert not played.won or {arrow.standing for arrow in arrows} == {Standing.KEPT}


def test_a_k_th_win_leads_nowhere_even_if_a_position_lies_next_to_it():
    instance = rps_cp.generate("pigeonhole", 3)
    scene = scene_of(instance, rps_cp.replay(instance, []))
    assert {scene.arrows[move].target for move in scene.last_wins} == {None}


@pytest.mark.parametrize(
    ("path", "hands", "title"),
    [
        (HARDEST, None, "Jiwoo cannot win. The nearest miss has 5 of 6 wins."),
        (FOUR_HANDS, [1, 1], "Not a winning play: the play repeats hand 1 in game 2."),
    ],
)
def test_the_title_gives_the_verdict(path, hands, title):
    assert rps_cp.draw(rps_cp.read_instance(path), hands).get_suptitle().endswith(title)


def test_a_large_grid_lists_the_hands_and_shows_once_in_a_notebook():
    instance = rps_cp.generate("random", 50)
    figure = rps_cp.draw(instance)
    grid, listed = figure.axes
    assert not grid.texts
    assert rps_cp.replay(instance, [int(text.get_text()) for text in listed.texts[1:]]).won
    assert figure.canvas.manager is None  # so pyplot does not show it too
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["out.svg", "out.pdf", "out.PNG"])
def test_a_picture_replaces_only_its_like_and_is_the_same_each_time(name):
    Figure(figsize=(1, 1)).savefig(name)
    status, _, err = cli("draw", FOUR_HANDS, "-o", name)
    assert (status, "--force" in err) == (2, True)
    assert cli("draw", FOUR_HANDS, 3, 2, 1, 4, "-o", name, "--force") == (0, "", "")
    first = Path(name).read_bytes()
    assert cli("draw", FOUR_HANDS, 3, 2, 1, 4, "-o", name) == (0, "", "")
    assert Path(name).read_bytes() == first


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.in", "-o", "out.gif"], "must end in .svg, .pdf or .png"),
        (["missing.in", "-o", "nowhere/out.svg"], "cannot write it"),
        ([FOUR_HANDS, 5, "-o", "out.svg"], "the hands are 1 to 4"),
        ([FOUR_HANDS, "-o", "out.svg", "--figure-width", 86], "in inches, from 2 to 20, not 86"),
    ],
)
def test_bad_arguments_are_refused_before_the_work(arguments, message):
    status, _, err = cli("draw", *arguments)
    assert status == 2
    assert message in err


def test_a_time_out_is_not_drawn_as_a_no():
    path = save("ring.in", rps_cp.format_instance(rps_cp.generate("ring", 100)))
    status, _, err = cli("draw", path, "-o", "out.svg", "--time-limit", 0.01)
    assert status == 3
    assert "unknown" in err
    assert not Path("out.svg").exists()


def test_a_match_that_is_too_large_to_solve_is_a_limit():
    path = save("ring.in", rps_cp.format_instance(rps_cp.generate("ring", 500, 1000)))
    status, _, err = cli("draw", path, "-o", "out.svg")
    assert status == 3
    assert "states" in err


@pytest.mark.parametrize("cause", rps_cp.Cause)
def test_every_limit_has_status_3_and_every_failure_4(cause, monkeypatch):
    monkeypatch.setattr(drawing, "solve", lambda *_: rps_cp.Result("matching", cause=cause))
    assert cli("draw", FOUR_HANDS, "-o", "out.svg")[0] == (3 if cause.is_limit else 4)


@pytest.mark.parametrize("inches", [2, 3.4, 6.3, 20])
@pytest.mark.parametrize("wins", [2, 6, 20])
def test_a_picture_is_as_wide_as_asked_and_all_its_text_fits(wins, inches):
    figure = rps_cp.draw(rps_cp.generate("pigeonhole", wins), figure_width=inches)
    assert f"/MediaBox [ 0 0 {72 * inches:g} ".encode() in figure.as_bytes("pdf")
    assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 7
    box = figure.get_tightbbox()
    assert min(box.x0, box.y0, inches - box.x1, figure.get_figheight() - box.y1) > -0.01


def test_the_command_passes_the_width_on():
    assert cli("draw", FOUR_HANDS, "-o", "out.svg", "--figure-width", 3.5)[0] == 0
    assert 'width="252pt"' in Path("out.svg").read_text()


@pytest.mark.parametrize("hand_count", [8, 10])
def test_demands_of_one_size_are_written_alike_whatever_their_digits(hand_count):
    figure = rps_cp.draw(rps_cp.generate("ring", 7, hand_count))
    texts = [text.get_text() for text in figure.axes[0].texts]
    assert f"{hand_count - 1} hands" in texts
    assert max(text.count(",") + 1 for text in texts) <= 6
