import sys

for line in sys.stdin:
    word, *rest = line.split()
    if word == "game":
        print("ready reusable", flush=True)
    elif word == "start":
        seed = int(rest[1])
    elif word == "legal":
        legal = rest
    elif word == "go":
        print("move", legal[seed % len(legal)], flush=True)
