import errno

import pytest

from heatbath import HeatbathError
from heatbath.storage.atomic import whole_file


def write(path, then_raise=None):
    with whole_file(path) as file:
        file.write(b"new")
        if then_raise:
            raise then_raise


@pytest.mark.parametrize(
    ("cause", "seen"),
    [(OSError(errno.ENOSPC, "No space left"), HeatbathError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_only_the_earlier_file(tmp_path, cause, seen):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(seen):
        write(tmp_path / "out", then_raise=cause)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_link_and_a_private_mode_are_kept(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
