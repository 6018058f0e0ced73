from typing import NamedTuple

from arena.commands.play.drawing import Geometry, Scene, draw
from arena.games import BLOCKED, Game, Position


class Wall(NamedTuple):
    """Only the first of its stones may be chosen, and none ever changes."""

    turns: int

    def legal(self):
        return 1, 0

    def play(self, move):
        return Wall(self.turns + 1)

    def lost(self):
        return False

    def cell(self, row, column):
        return BLOCKED


def test_a_stone_that_can_be_clicked_is_marked():
    game = Game(
        name="wall",
        title="Wall",
        start=Wall(0),
        moves=(1, 2),
        shape=(1, 2),
        move_at=lambda row, column: column,
        max_plies=2,
    )
    waiting, choosing = (
        draw(Scene(Position.parse(game), ("A", "B"), "", choosing=turn)) for turn in (False, True)
    )
    boxes = map(Geometry(Scene(Position.parse(game), ("A", "B"), "")).box, game.squares())
    marked = [waiting.crop(box).tobytes() != choosing.crop(box).tobytes() for box in boxes]
    assert marked == [True, False]
