"""What users stored with a release must open in every later one. Add fixtures for a new version; never change these."""

import shutil
from pathlib import Path

import pytest

from mskai.bankart.method import classify
from mskai.bankart.settings import BankartSettings
from mskai.errors import InputError
from mskai.flexicl.settings import FlexICLSettings
from mskai.io.output import OutputFolder
from mskai.phantoms.shoulder import shoulder_study
from mskai.scene.flexicl_logic import FlexICLSegmenterLogic
from mskai.scene.state import PanelState
from mskai.store.cards import read_card, update_card
from mskai.workflows.bankart import columns_of

VERSIONS = sorted((Path(__file__).parent / "fixtures").glob("version-*"))
each_version = pytest.mark.parametrize("stored", VERSIONS, ids=lambda folder: folder.name)


@each_version
def test_the_model_still_gives_its_report(stored):
    report = columns_of(OutputFolder(stored, overwrite=True).earlier_report())
    result = classify(shoulder_study(True, 1001, easy=True)[0], BankartSettings(model=str(stored / "model")))
    assert (result.probability, result.threshold) == pytest.approx(
        (report["probability"], report["threshold"]), abs=0.01
    )


@each_version
def test_the_scene_still_tells_the_users_frames_from_predicted_ones(stored, headless):
    assert headless.scene.ReadFromMRB(str(stored / "scene.mrb"))
    state, logic = PanelState("FlexICLSegmenter", headless.scene), FlexICLSegmenterLogic()
    assert logic.annotated_frames(state.node("sweep"), state.node("masks")) == [1, 6]
    assert len(logic.summary(state.node("masks"))["confidence"]) == 8
    assert state.settings(FlexICLSettings).learning_steps == 100


def test_a_model_from_a_later_release_is_refused(tmp_path):
    update_card(model := Path(shutil.copytree(VERSIONS[0] / "model", tmp_path / "model")), {"format_version": 99})
    with pytest.raises(InputError, match="newer MSK AI"):
        read_card(model)
