import re
import socket
import sys

PREFERENCE = (5, 1, 3, 7, 9, 2, 4, 6, 8)

taken = set()
board = 0
with socket.create_connection(("127.0.0.1", int(sys.argv[2]))) as server:
    for message in server.makefile():
        numbers = [int(digit) for digit in re.findall("[1-9]", message)]
        if message.startswith("start"):
            taken.clear()
        if message.startswith(("second_move", "third_move")):
            board = numbers.pop(0)
        elif not message.startswith("next_move"):
            continue
        for cell in numbers:
            taken.add((board, cell))
            board = cell
        cell = next(cell for cell in PREFERENCE if (board, cell) not in taken)
        taken.add((board, cell))
        board = cell
        server.sendall(f"{cell}\n".encode())
