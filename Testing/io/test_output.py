import errno
import json
import os
from pathlib import Path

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


def test_a_file_that_cannot_be_replaced_leaves_earlier_results_whole(tmp_path):
    write(tmp_path, first="old", second="old")
    (tmp_path / "third").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        write(tmp_path, overwrite=True, first="new", third="new")
    (tmp_path / "third").rmdir()
    assert contents(tmp_path) == {"first": "old", "second": "old"}
    assert json.loads((tmp_path / "report.json").read_text()) == {"files": ["first", "second"]}


def test_a_read_only_folder_keeps_its_results(tmp_path, monkeypatch):
    write(tmp_path, first="old")
    monkeypatch.chdir(tmp_path)
    tmp_path.chmod(0o555)
    os.seteuid((user := os.geteuid()) or 65534)  # root may write anywhere
    try:
        with pytest.raises(InputError, match="be written to"):
            write(Path(), overwrite=True, first="new")
    finally:
        os.seteuid(user)
    assert contents(tmp_path) == {"first": "old"}
