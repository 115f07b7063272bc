import json
import os
import shutil
import subprocess
import sys
import time

import pytest
import SimpleITK as sitk  # noqa: N813
import torch

from mskai.elbow.sam.checkpoint import load_checkpoint
from mskai.geometry import Volume
from mskai.io.itk_files import write_volume
from mskai.metrics import dice
from mskai.progress import silent
from Testing.support.files import report_in


@pytest.fixture
def sweeps(sweep_folders):
    return sweep_folders[0].parents[1]


def card_in(folder):
    return json.loads((folder / "card.json").read_bytes())


def test_a_trained_vit_works_after_being_moved(mskai, sweep_folders, sweep_phantom, tmp_path_factory):
    (frames, masks), work = sweep_folders, tmp_path_factory.mktemp("work")
    for patient in ("p1_a", "p1_b", "p2_a", "p3_a"):
        shutil.copytree(frames.parent, work / "data" / patient)
    code, printed = mskai("flexicl", "train", work / "data", "-o", work / "model", "--steps", 150, "--batch", 4)
    assert code == 0
    assert "1 held-out patients" in printed
    assert sorted(path.name for path in (work / "model").iterdir()) == [
        "card.json",
        "learning-curve.png",
        "weights.safetensors",
    ]
    assert card_in(work / "model")["training_data"]["patients"] == 2

    run = "flexicl", "run", frames, "--masks", masks, "-o", work / "out", "--engine", "vit"
    assert "needs a model" in mskai(*run)[1]
    assert mskai(*run, "--model", shutil.move(work / "model", work / "modèle"))[0] == 0
    labels = sitk.GetArrayFromImage(sitk.ReadImage(work / "out" / "masks.seg.nrrd"))
    assert dice(labels[2:7] == 2, sweep_phantom.labels[2:7] == 2) > 0.7


def test_a_killed_run_resumes_to_the_same_weights(mskai, sweeps, tmp_path_factory):
    whole, killed = (tmp_path_factory.mktemp(name) for name in ("whole", "killed"))
    train = "flexicl", "train", sweeps, "--steps", "80", "--batch", "2", "-o"
    eager = "import mskai.training.run as run, mskai.cli.main as cli; run.CHECKPOINT_SECONDS = 0; cli.main()"
    same_threads = os.environ | dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(torch.get_num_threads()))
    with subprocess.Popen([sys.executable, "-c", eager, *train, killed], env=same_threads) as process:
        while process.poll() is None and not list(killed.glob(".checkpoints/*.pt")):
            time.sleep(0.01)
        process.kill()
    assert 0 < len(torch.load(killed / ".checkpoints" / "Training.pt")["history"]["losses"]) < 80
    assert not (killed / "card.json").exists()
    assert "other data or settings" in mskai(*train, killed, "--seed", 1)[1]
    assert mskai(*train, killed)[0] == mskai(*train, whole)[0] == 0
    assert card_in(killed)["weights_sha256"] == card_in(whole)["weights_sha256"]


def test_two_processes_train_one_model_within_a_time_limit(sweeps, tmp_path_factory):
    model = tmp_path_factory.mktemp("model")
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    subprocess.run(
        [*torchrun, "-m", "mskai", "flexicl", "train", sweeps, "-o", model, "--max-minutes", "0.1"], check=True
    )
    training = card_in(model)["training"]
    assert training["processes"] == 2
    assert 0 < training["steps"]["ViT"] < 4000


def test_all_problems_are_listed_before_training(mskai, sweeps, sweep_folders, tmp_path_factory):
    (sweeps / "empty").mkdir()
    (sweep_folders[1] / "frame4.png").unlink()
    model = tmp_path_factory.mktemp("work") / "model"
    code, message = mskai("flexicl", "train", sweeps, "-o", model)
    assert (code, model.exists()) == (2, False)
    assert "- empty: " in message
    assert "- Séance 1: It needs masks on at least 2 frames" in message


def test_evaluate_scores_each_engine_on_frames_that_it_did_not_see(mskai, sweeps, sweep_folders, tmp_path_factory):
    for frame in (5, 6, 17):
        shutil.copy(
            sweep_folders[1] / ("frame4.png" if frame < 10 else "frame18.png"), sweep_folders[1] / f"frame{frame}.png"
        )
    output = tmp_path_factory.mktemp("out")
    assert mskai("flexicl", "evaluate", sweeps, "-o", output, "--steps", 60, "--batch", 2)[0] == 0
    results = report_in(output)["results"]
    assert len(results) == 3 * 2 * 2
    assert 0.6 < results["fast even dice"]["value"] < 1


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_sam_is_fine_tuned_on_cases_without_a_radius(mskai, elbow_phantom, tmp_path, output, preset):
    ct, truth = elbow_phantom
    write_volume(tmp_path / "a.nrrd", ct)
    write_volume(tmp_path / "a-labels.nrrd", Volume(truth * (truth < 3), ct.geometry))
    assert mskai("elbow", "train", tmp_path, "-o", output, "--slices", 3, "--steps", 2, "--preset", preset)[0] == 0
    before, after = (load_checkpoint(model, "auto", silent).network.state_dict() for model in ("", str(output)))
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == ({"mask_decoder"} if preset == "quick" else {"mask_decoder", "image_encoder"})
    assert ((output / "weights.safetensors").stat().st_size < 20e6) == (preset == "quick")
