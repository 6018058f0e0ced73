import json
from pathlib import Path


def pytest_generate_tests(metafunc):
    if "reference" in metafunc.fixturenames:
        path = Path(__file__).parents[1] / "data" / "pair_statistics.json"
        cases = json.loads(path.read_text())
        metafunc.parametrize("reference", cases, ids=lambda case: str(case["counts"]))
