import errno
import json

import pytest

from mskai.errors import InputError
from mskai.io.output import OutputFolder


def write(folder, overwrite=False, **files):
    with OutputFolder(folder, overwrite).staging() as stage:
        for name, text in files.items():
            (stage / name).write_text(text)
        (stage / "report.json").write_text(json.dumps({"files": list(files)}))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != "report.json"}


def test_overwriting_removes_outdated_results_and_keeps_the_users_files(tmp_path):
    write(tmp_path, first="old", second="old")
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, overwrite=True, first="new")
    assert contents(tmp_path) == {"first": "new", "notes": "mine"}


def test_a_file_in_the_way_is_not_replaced_unasked(tmp_path):
    (tmp_path / "first").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        write(tmp_path, first="new")
    assert contents(tmp_path) == {"first": "mine"}


def test_a_full_disk_leaves_earlier_results_whole(tmp_path):
    def fill_the_disk():
        with OutputFolder(tmp_path, overwrite=True).staging() as stage:
            (stage / "first").write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    write(tmp_path, first="old")
    with pytest.raises(InputError, match="No space left"):
        fill_the_disk()
    assert contents(tmp_path) == {"first": "old"}
