import errno
import shutil
from pathlib import Path

import pytest

from hatekeras import HatekerasError
from hatekeras.files.atomic import replacing_file, require_room, staging_folder


def fill_the_disk(write):
    write("half of it")
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_leaves_no_staged_folder(tmp_path):
    with (
        pytest.raises(HatekerasError, match=r"No space left on device\. Free some disk space"),
        staging_folder(tmp_path) as staged,
    ):
        fill_the_disk((staged / "weights").write_text)
    assert list(tmp_path.iterdir()) == []


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("earlier")
    with pytest.raises(HatekerasError, match="No space left"), replacing_file(path) as file:
        fill_the_disk(file.write)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(mode=0o600)
    link.symlink_to(private)
    with replacing_file(link) as file:
        file.write("new")
    assert link.is_symlink()
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)


def test_the_file_behind_a_descriptor_is_added_to_and_not_replaced(tmp_path):
    log = tmp_path / "log.txt"
    log.write_text("earlier ")
    with log.open("a") as redirected:
        with replacing_file(Path(f"/dev/fd/{redirected.fileno()}")) as file:
            file.write("scores ")
        redirected.write("later")
    assert log.read_text() == "earlier scores later"


def test_too_little_room_is_refused_in_advance(tmp_path):
    with pytest.raises(HatekerasError, match="MB are needed"):
        require_room(tmp_path, 2 * shutil.disk_usage(tmp_path).total)
