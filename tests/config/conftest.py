import pytest

from arena.config.load import load_experiment


@pytest.fixture
def load(tmp_path):
    """Read this text, or these bytes, as a config file called c.yaml."""

    def read(content, *sets):
        file = tmp_path / "c.yaml"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_experiment(file, sets)

    return read
