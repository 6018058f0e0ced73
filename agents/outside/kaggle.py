"""Kaggle ConnectX submissions. `host/kaggle.py` stands in for Kaggle's runner."""

from pydantic import Field

from .base import Clock
from .host.kaggle import GAME, OVERAGE_SECONDS, SECONDS_PER_MOVE
from .hosted import Hosted, HostedOptions, Reference


class KaggleOptions(HostedOptions):
    file: Reference | None = Field(
        None, description="The submission. Its last function plays, unless named: main.py:my_agent"
    )


class Kaggle(Hosted[KaggleOptions]):
    """A Kaggle ConnectX submission file."""

    options_model = KaggleOptions
    kind = "kaggle"
    only_game = GAME
    any_board = True
    clock = Clock(SECONDS_PER_MOVE, bank=OVERAGE_SECONDS)
