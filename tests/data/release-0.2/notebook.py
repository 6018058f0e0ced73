"""The cells of a notebook."""
FAVOURITE = 3


def near(position, context):
    return min(position.legal_moves, key=lambda column: abs(column - FAVOURITE))


def centre(board, piece):
    return [row[FAVOURITE] for row in board].count(piece)


CONFIG = {
    "game": "connect4",
    "seeds": 3,
    "openings": {"plies": 4},
    "agents": {"Near": near, "Centre": {"type": "minimax", "depth": 2, "heuristic": centre}},
    "opponents": ["RandomAI"],
}
