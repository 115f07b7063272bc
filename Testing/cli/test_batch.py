import csv
import os
import signal
import subprocess
import sys
import threading
import time
from unittest import mock

import pytest
from distributed import Client, LocalCluster
from PIL import Image

from mskai.avulsion import model
from mskai.io.itk_files import write_volume
from mskai.phantoms.bone import bone_still
from mskai.phantoms.muscle import muscle_pair


@pytest.fixture
def stills(tmp_path):
    (tmp_path / "stills").mkdir()
    for number in range(12):
        Image.fromarray(bone_still(number == 3, number)[0]).save(tmp_path / "stills" / f"scan{number}.png")
    return tmp_path / "stills"


def table_in(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["case"]: row for row in csv.DictReader(file)}


def wait_for_a_result(folder):
    deadline = time.monotonic() + 120
    while not list(folder.glob("cases/*/report.json")) and time.monotonic() < deadline:
        time.sleep(0.005)


def test_a_bad_case_is_listed_names_stay_text_and_the_model_is_loaded_once(mskai, stills, output):
    (stills / "scan0.png").rename(stills / "=1+1 &lt;b #é.PNG")
    (stills / "scan1.png").write_bytes(b"not a picture")
    model._loaded.cache_clear()
    assert mskai("avulsion", "batch", stills, "-o", output)[0] == 0
    table, page = table_in(output), (output / "index.html").read_text(encoding="utf-8")
    assert model._loaded.cache_info().misses == 1
    assert [name for name, row in table.items() if row["status"] == "failed"] == ["scan1.png"]
    assert max(table, key=lambda name: float(table[name]["score"] or 0)) == "scan3.png"
    assert "'=1+1 &lt;b #é.PNG" in table
    assert "<td>=1+1 &amp;lt;b #é.PNG</td>" in page
    assert 'src="cases/%3D1%2B1%20%26lt%3Bb%20%23%C3%A9.PNG/preview.png"' in page
    assert "other files or settings" in mskai("avulsion", "batch", stills, "-o", output, "--region", "full")[1]


def test_a_killed_batch_resumes_without_redoing_or_losing_a_case(mskai, stills, output):
    with subprocess.Popen([sys.executable, "-m", "mskai", "avulsion", "batch", stills, "-o", output]) as process:
        wait_for_a_result(output)
        process.kill()
    before = {path: path.stat().st_mtime_ns for path in output.glob("cases/*/report.json")}
    assert 0 < len(before) < 12
    assert mskai("avulsion", "batch", stills, "-o", output)[0] == 0
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert [row["status"] for row in table_in(output).values()] == ["done"] * 12
    assert not list(output.rglob(".unfinished*"))


@mock.patch.dict(os.environ)  # Dask limits every later process to one thread
def test_a_cluster_finishes_although_one_of_its_two_workers_is_killed(mskai, stills, output):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client:
            victim = next(iter(client.run(os.getpid).values()))
        unfinished = []

        def kill():
            wait_for_a_result(output)
            os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
            unfinished.append(12 - len(list(output.glob("cases/*/report.json"))))

        threading.Thread(target=kill).start()
        assert mskai("avulsion", "batch", stills, "-o", output, "--scheduler", cluster.scheduler_address)[0] == 0
    assert unfinished[0] > 0
    assert [row["status"] for row in table_in(output).values()] == ["done"] * 12


def test_pairs_and_cts_and_sweeps(mskai, tmp_path_factory, elbow_phantom, sweep_folders):
    pairs, cts, output = map(tmp_path_factory.mktemp, ("pairs", "cts", "out"))
    for name, picture in zip(("a_left", "A_Right", "b_left"), [*muscle_pair()[:2], muscle_pair(1)[0]], strict=True):
        Image.fromarray(picture).save(pairs / f"{name}.png")
    write_volume(cts / "one.nrrd", elbow_phantom[0])
    mskai("strain", "batch", pairs, "-o", output / "strain")
    mskai("elbow", "batch", cts, "-o", output / "elbow")
    mskai("flexicl", "batch", sweep_folders[0].parents[1], "-o", output / "flexicl", "--learning-steps", 50)
    assert table_in(output / "strain")["a"]["findings right"] == "1"
    assert "unpaired" in table_in(output / "strain")["b"]["message"]
    assert table_in(output / "elbow")["one.nrrd"]["side"] == "right"
    assert table_in(output / "flexicl")["Séance 1"]["annotated"] == "2"
