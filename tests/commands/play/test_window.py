import contextlib
import io
import os
import sys
import time
from subprocess import PIPE

import pytest

import arena
from arena.commands.play.drawing import PLAYER_COLOURS, WINNING
from arena.commands.play.game import Replay
from arena.commands.play.terminal import Console
from arena.games.picture import landing

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
pygame = pytest.importorskip("pygame")

from arena.commands.play.window import PlayControls, ReplayControls, Window, display  # noqa: E402

ENDLESS = "{type: mcts, time: 3600}"
WHITE = pygame.Color("white")


class User:
    """Works a window through pygame's events, and looks at its pixels."""

    def __init__(self, controls):
        self.controls, self.window = controls, Window(controls)
        self.resize(1)

    def resize(self, zoom):
        self.zoom = zoom
        pygame.display.set_mode([zoom * length for length in self.window.geometry.size])

    def pixel(self, box):
        return tuple(round(self.zoom * x) for x in box.centre)

    def send(self, kind, **details):
        pygame.event.post(pygame.event.Event(kind, **details))
        return self.window.frame()

    def hover(self, square):
        self.send(pygame.MOUSEMOTION, pos=self.pixel(self.window.geometry.box(square)))

    def click(self, square):
        self.send(
            pygame.MOUSEBUTTONDOWN, pos=self.pixel(self.window.geometry.box(square)), button=1
        )

    def press(self, label):
        labels = [button.label for button in self.controls.scene().all_buttons]
        box = self.window.geometry.buttons[labels.index(label)]
        self.send(pygame.MOUSEBUTTONDOWN, pos=self.pixel(box), button=1)

    def colour(self, square, off_centre=0.28):
        x, y = self.pixel(self.window.geometry.box(square))
        shift = round(off_centre * self.window.geometry.cell)
        return pygame.display.get_surface().get_at((x + shift, y))

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition(self.controls.scene()):
            assert self.window.frame() and time.monotonic() < deadline
            time.sleep(0.002)

    @property
    def moves(self):
        return str(self.controls.scene().position)


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with display():
        yield


@pytest.fixture
def user(screen, live_game, console):
    with contextlib.ExitStack() as stack:

        def sit_down(*arguments, console=console, **options):
            controls = PlayControls(live_game(*arguments, **options), console, 0)
            return User(stack.enter_context(contextlib.closing(controls)))

        yield sit_down


@pytest.mark.parametrize(
    "game", ["connect4", "tictactoe", "nineboard", "isolation", "kalah", "othello:size=4", "mnk"]
)
def test_a_whole_game_by_clicking(user, game):
    person, clicked = user(game, "human", "RandomAI"), []
    while not (scene := person.controls.scene()).over:
        clicked.append(scene.position.legal_moves[-1])
        if clicked[-1] == "pass":
            person.press("pass")
        else:
            person.click(landing(scene.position, scene.position.legal[-1]))
        person.wait_for(lambda scene: scene.choosing or scene.over)
    made = zip(scene.position.line(), scene.position.moves, strict=False)
    assert scene.position.is_over
    assert [move for before, move in made if before.to_move == 1] == clicked


def test_the_other_sides_pit_is_no_move_and_a_pass_is_a_button(user):
    person = user("kalah", "human", "human")
    person.click((0, 3))
    assert person.moves == ""
    person = user("othello:size=4", "human", "human", "b1 c1 d3 a1")
    person.press("pass")
    assert person.moves == "b1 c1 d3 a1 pass"


def click_on(person, *names):
    for name in names:
        person.click((8 - int(name[1]), "abcdefgh".index(name[0])))


def test_a_person_can_castle_and_promote(user):
    fen = "8/4P3/k7/8/8/8/8/4K2R w K - 0 1"
    person = user("chess", "human", "human", fen)
    click_on(person, "h1", "e1", "g1", "a6", "a5", "e7", "e8")
    labels = [button.label for button in person.controls.scene().move_buttons]
    assert labels == ["=Q", "=R", "=B", "=N"]
    person.press("=N")
    assert person.moves == f"{fen} e1g1 a6a5 e7e8n"


def test_a_person_with_black_sits_behind_the_black_pieces(user):
    person = user("chess", "RandomAI", "human")
    person.wait_for(lambda scene: scene.choosing)
    click_on(person, "g8", "f6")
    box = person.window.geometry.box
    assert person.moves.split()[1] == "g8f6" and box((0, 0)).centre > box((7, 7)).centre


def test_a_files_moves_are_made_by_their_squares_or_by_buttons(user, example_game):
    person = user(example_game("breakthrough"), "human", "human")
    for square in ((4, 5), (4, 1), (3, 2)):  # the first choice is given up
        assert person.moves == ""
        person.click(square)
    assert person.moves == "b2c3"
    person.press("More")
    person.press("c5d4")
    assert person.moves == "b2c3 c5d4"


def test_hover_legal_moves_last_move_and_winning_line_are_drawn(user):
    person = user("connect4", "human", "human", "0 0 1 1 2 2")
    blue = pygame.Color(PLAYER_COLOURS[1])
    person.window.frame()
    assert person.colour((5, 3), 0) != WHITE == person.colour((4, 3), 0)
    assert person.colour((4, 2), 0.17) == WHITE != person.colour((4, 1), 0.17)
    assert person.colour((5, 3)) == WHITE
    person.hover((0, 3))
    assert person.colour((5, 3)) not in (WHITE, blue) and person.colour((0, 3)) == WHITE
    person.click((0, 3))
    assert person.controls.scene().status == "Player 1 wins"
    assert person.colour((5, 3)) == blue
    assert person.colour((5, 3), 0.45) == pygame.Color(WINNING) != person.colour((4, 2), 0.45)


def test_clicks_follow_a_resize_and_illegal_ones_do_nothing(user):
    person = user("isolation", "human", "human")
    person.resize(2)
    person.click((5, 1))
    assert person.moves == ""
    person.click((4, 3))
    assert person.moves == "d4"


def test_undo_new_game_and_closing_do_not_wait_for_a_search(user):
    person = user("tictactoe", "human", ENDLESS)
    person.click((1, 1))
    person.click((0, 0))
    assert person.moves == "5" and "thinking" in person.controls.scene().status
    person.press("Undo")
    assert person.moves == ""
    person.press("Hint")  # answered only once the abandoned search has ended
    person.wait_for(lambda scene: scene.hint is not None)
    assert person.moves == ""
    person.click((0, 0))
    person.press("New game")
    assert person.moves == ""
    person.send(pygame.KEYDOWN, key=pygame.K_s)
    assert person.controls.scene().names[1] == "You"
    assert not person.send(pygame.QUIT)


def test_two_agents_can_be_watched_and_paused(user):
    moves, screen = io.StringIO(), io.StringIO()
    console = Console(io.StringIO(), moves, screen, verbose=True)
    person = user("tictactoe", "Perfect", "Perfect", console=console, analysts=True)
    person.press("Pause")
    for _ in range(10):
        time.sleep(0.005)
        person.window.frame()
    assert person.moves == ""
    person.press("Resume")
    person.wait_for(lambda scene: scene.over)
    assert person.controls.scene().status == "Draw"
    assert moves.getvalue().split() == person.moves.split()
    assert screen.getvalue().count("scores") >= 7


def test_stepping_through_a_stored_game(screen, run_folder):
    results = arena.load(run_folder)
    row = next(results.findings.table.itertuples())
    person = User(ReplayControls(Replay(arena.position("ttt").game, row), 0))
    for label, moves in (("Back", ""), ("Next", "1"), ("End", row.moves), ("Start", "")):
        person.press(label)
        assert person.moves == moves
    person.press("Play")
    person.wait_for(lambda scene: scene.over)
    person.send(pygame.KEYDOWN, key=pygame.K_LEFT)
    assert person.moves == "1 2 3 4 5 6"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_points_to_the_terminal(process):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "PYGAME_HIDE_SUPPORT_PROMPT")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    playing = process("play", "ttt", "--gui", env=env, stdout=PIPE, stderr=PIPE)
    out, error = playing.communicate()
    assert (playing.returncode, out) == (1, "")
    assert "no display" in error and "terminal" in error
