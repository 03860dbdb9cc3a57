import pytest


@pytest.fixture
def write(tmp_path):
    """Writes files into a project, and returns its folder."""

    def write(files):
        for name, text in files.items():
            (path := tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        return tmp_path / "shop"

    return write
