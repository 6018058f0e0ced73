import json
import os

with open("order.json") as file:
    ORDER = json.load(file)
SHIFT = int(os.environ.get("READER_SHIFT", 0))


def choose(position, context):
    with open("played.log", "a") as log:
        print(position, file=log)
    return next(c for c in ORDER[SHIFT:] + ORDER if c in position.legal_moves)
