import pytest

from arena.common.errors import InputError

GAME = "ultimate:tie=boards"
BOT = """
lines, turn = heard(), 0
for last in lines:
    legal = sorted(next(lines) for _ in range(int(next(lines)[0])))
    time.sleep(FIRST if turn == 0 else LATER)
    turn += 1
    print(*legal[0], "good luck")
"""


@pytest.fixture
def bot(engine):
    def bot(first=0, later=0, loading="", **options):
        return engine("codingame", f"FIRST, LATER = {first}, {later}", loading, BOT, **options)

    return bot


def test_rows_and_columns_run_over_the_whole_grid(bot, ready, ask, heard):
    # Cell 6 of board 2 is row 1, column 5. It sends the bot to board 6, whose corner is 3 6.
    assert str(ask(ready(bot(), GAME), "26", time_limit=5)) == "61"
    last, count, *legal = heard()
    assert (last, count) == ("1 5", "9")
    assert (
        sorted(legal) == [f"{row} {column}" for row in (3, 4, 5) for column in (6, 7, 8)] != legal
    )


def test_whole_games_begin_at_the_start(bot, run, heard):
    games = run(GAME, bot(time_margin=2), seeds=2).games
    assert (set(games.ending), set(games.opening)) == ({"normal"}, {""})
    assert heard().count("-1 -1") == 2


def test_the_first_turn_is_longer(bot, ready, play):
    record, faults = play(ready(bot(0.4, 0.4), GAME), ready("RandomAI", GAME))
    assert (record.ending, record.plies) == ("timeout", 2) and "0.1 s" in faults[0]
    assert play(ready(bot(1.4), GAME), ready("RandomAI", GAME))[0].plies == 0


def test_loading_is_not_charged(bot, ready, ask):
    loading = "while time.process_time() < 0.8: pass"
    assert str(ask(ready(bot(0.4, loading=loading), GAME))) == "11"


def test_an_opening_is_refused_before_play(bot, run):
    with pytest.raises(InputError, match="must see a game from the start"):
        run(GAME, bot(), openings=4)


def test_the_usual_rule_for_ties_is_pointed_out(bot, run, caplog):
    run("ultimate", bot(time_margin=2))
    assert "ultimate:tie=boards" in caplog.text
