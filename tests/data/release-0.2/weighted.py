import json
from pathlib import Path

WORTH = json.loads(Path(__file__).with_name("worth.json").read_text())


def score(board, piece):
    total = 0
    for row in board:
        for column in range(7):
            total += WORTH[column] * (int(row[column] == piece) - int(row[column] == 3 - piece))
    return total
