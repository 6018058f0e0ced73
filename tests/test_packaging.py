import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = {"arena": "arena", "agents": "arena_agents", "configs": "arena/configs"}


def test_the_wheel_is_whole_and_runs_beside_the_users_own_files(tmp_path):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "home"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    expected = {
        f"{installed}/{file.relative_to(source / folder).as_posix()}"
        for folder, installed in FOLDERS.items()
        for file in (source / folder).rglob("*.*")
    }
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert expected - set(wheel.namelist()) == set()
        wheel.extractall(site)

    home.mkdir()
    (home / "agents.py").write_text("raise SystemExit('the wrong agents were imported')")
    (home / "unguarded.py").write_text(
        "import arena\n"
        "results = arena.run('connect4-benchmark', set=['seeds=2'])\n"
        "print(len(results.games), arena.__file__)\n"
    )
    # -S leaves the editable install out, so the dependencies are named by path.
    path = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    line, env = [sys.executable, "-S", "unguarded.py"], os.environ | {"PYTHONPATH": path}
    done = subprocess.run(line, cwd=home, env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["24", str(site / "arena" / "__init__.py")], done.stderr
