import json

import numpy as np
import openpyxl
import pytest

from mskai.errors import Problems
from mskai.phantoms.shoulder import shoulder_study
from mskai.workflows.bankart_labels import listed_studies
from Testing.support.files import report_in, write_studies, write_study


def test_run_gives_each_level_and_no_identifier(mskai, toy_bankart_model, tmp_path, output):
    study = write_study(
        tmp_path / "cohort" / "one", shoulder_study(True, 1001, easy=True)[0], StudyDescription="Secret Sam"
    )
    assert mskai("bankart", "run", study, "-o", output, "--model", toy_bankart_model)[0] == 0
    report = report_in(output)
    assert [one["view"] for one in report["series"]] == list(report["views"]) == ["axial", "coronal", "sagittal"]
    assert report["above_threshold"]
    assert not any(word in path.read_bytes() for path in output.iterdir() for word in (b"Secret", b"ID4711"))
    assert mskai("bankart", "batch", study.parent, "-o", tmp_path / "all", "--model", toy_bankart_model)[0] == 0
    assert str(report["probability"]) in (tmp_path / "all" / "results.csv").read_text(encoding="utf-8")


def test_default_training_on_dicom_studies_then_evaluate(mskai, tmp_path, output):
    data = write_studies(tmp_path / "data", range(4), easy=True)
    assert mskai("bankart", "train", data, "-o", tmp_path / "model", "--steps", 20, "--held-out", 0.5)[0] == 0
    card = json.loads((tmp_path / "model" / "card.json").read_bytes())
    assert (card["training_data"]["lesions"], len(card["thresholds"]["standard"])) == ("simulated", 7)
    assert mskai("bankart", "evaluate", data, "-o", output, "--model", tmp_path / "model")[0] == 0
    assert report_in(output)["results"]["AUC"]["value"] >= 0.75


def test_the_paper_preset_pretrains_on_mrnet_and_reads_scope_mri(mskai, tmp_path):
    def save(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, np.random.default_rng(len(str(path))).integers(0, 900, (1, 64, 64)))

    for split, knees in (("train", "train"), ("val", "valid")):
        lines = ["mri_id,unique_id,view,sequence_type,fat_sat,contrast_or_no,patient_folder,Anterior Tear"]
        for label in (0, 1):
            save(tmp_path / "scope" / split / f"{split}{label}" / "u.npy")
            lines += [f"{split}{label},u,{view},T1,Yes,W,{split}{label},{label}" for view in ("axial", "ABERS")]
            for view in ("axial", "coronal", "sagittal"):
                save(tmp_path / "mrnet" / knees / view / f"000{label}.npy")
        (tmp_path / "scope" / split / "metadata.csv").write_text("\n".join(lines))
        (tmp_path / "mrnet" / f"{knees}-abnormal.csv").write_text("0000,0\n0001,1\n")
    options = "--preset", "paper", "--steps", 2, "--pretrain", tmp_path / "mrnet", "--label-column", "Anterior Tear"
    assert mskai("bankart", "train", tmp_path / "scope", "-o", tmp_path / "model", *options)[0] == 0
    card = (tmp_path / "model" / "card.json").read_text(encoding="utf-8")
    assert json.loads(card)["training"]["steps"] == {"arthrogram axial, on knees": 2, "arthrogram axial": 2}
    assert tmp_path.name not in card


@pytest.mark.parametrize(
    "table",
    [
        "study,bankart\n007,1\nÉpaule 2,0\n",
        '\ufeffShoulders 2026;;\r\n\r\nStudy ID;Bankart lesion;Note\r\n7;1,0;"a;b"\r\n ;;\r\n épaule 2 ;no;\r\n',
        "Label\tFolder\nTRUE\t7.0\nFALSE\tÉpaule 2",
        [["Our shoulders"], ["Study", "Bankart"], [7, True], ["Épaule 2", 0]],
    ],
)
def test_label_tables_as_spreadsheets_save_them(tmp_path, table):
    for name in ("007", "Épaule 2"):
        (tmp_path / name).mkdir()
    if isinstance(table, str):
        (tmp_path / "Labels.CSV").write_text(table, encoding="utf-8", newline="")
    else:
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(tmp_path / "labels.xlsx")
    listed = listed_studies(tmp_path, "", problems := Problems())
    problems.refuse_if_any()
    assert [(one.read.args[0].name, one.label) for one in listed] == [("007", 1), ("Épaule 2", 0)]


def test_every_fault_of_a_label_table_is_named(mskai, tmp_path, output):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
    (tmp_path / "labels.csv").write_text("study,label\na,maybe\nb,1\nc,0\n")
    code, message = mskai("bankart", "train", tmp_path, "-o", output)
    assert code == 2
    assert all(
        cause in message for cause in ("line 2: The label is 'maybe'", "b: There are no DICOM", "line 4: The study 'c'")
    )
