def score(board, weights, info):
    return weights[0] * (board[:, 2] == 1).sum() - (board[:, 1] == 2).sum()
