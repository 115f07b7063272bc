"""The layouts of labelled MRI: studies with a label table, ScopeMRI as its authors prepare it, and MRNet."""

import csv
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from mskai.errors import InputError, Problems
from mskai.geometry import Geometry, Volume, check_voxel_count
from mskai.io.itk_files import read_volume
from mskai.io.reading import has_suffix, reading, visible_files
from mskai.io.tables import TABLE_SUFFIXES, column_name, read_table
from mskai.mri import HANGING, SEQUENCES, VIEWS, Series, Study
from mskai.workflows.bankart_study import read_study

STUDY_COLUMNS = ("study", "study_id", "study_uid", "study_uids", "folder", "mri_id", "accession", "case", "id")
PATIENT_COLUMNS = ("patient", "patient_id", "patient_folder", "case_id", "case_ids", "subject")
TRUTHS = {
    1: "1 yes y true positive pos present oui ja vrai wahr",
    0: "0 no n false negative neg absent non nein faux falsch",
}
SAVED_CASE = "case.json"


@dataclass(frozen=True)
class Listed:
    name: str
    read: Callable[[], Study]
    label: int
    patient: str
    split: str = ""
    """train, val or test, where the layout has them."""


def listed_studies(folder: Path, label_column: str, problems: Problems) -> list[Listed]:
    if (folder / "train" / "metadata.csv").exists():
        splits = (split for split in ("train", "val", "test") if (folder / split / "metadata.csv").exists())
        return [one for split in splits for one in _scope_mri(folder / split, label_column, problems)]
    tables = [
        path for path in visible_files(folder) if has_suffix(path, *TABLE_SUFFIXES) and not path.name.startswith("~$")
    ]
    saved = [_saved(path.parent) for path in sorted(folder.glob(f"[!.]*/{SAVED_CASE}"))]
    if len(tables) > 1 or not (tables or saved):
        raise InputError(
            f"{folder} holds {len(tables)} tables. It needs one, such as labels.csv, beside the studies' folders."
        )
    return saved + (list(_tabled(tables[0], label_column, problems)) if tables else [])


def mrnet(folder: Path) -> Iterator[Listed]:
    for split, name in (("train", "train"), ("val", "valid")):
        with reading(table := folder / f"{name}-abnormal.csv", "MRNet's labels"):
            rows = [
                (f"{int(number):04}", int(label))
                for number, label in filter(None, csv.reader(table.read_text().splitlines()))
            ]
        for number, label in rows:
            files = [(Series(0, "", 0, view, "other", False), folder / name / view / f"{number}.npy") for view in VIEWS]
            yield Listed(number, partial(_arrays, files), label, number, split)


def _tabled(table: Path, label_column: str, problems: Problems) -> Iterator[Listed]:
    folders, seen = defaultdict[str, list[Path]](list), set()
    for depth in ("[!.]*/[!.]*/", "[!.]*/"):  # under a patient's folder, or on their own
        folders.update(_by_key(table.parent, depth))
    for line, row in _labelled_rows(table, label_column).items():
        with problems.noted(f"{table.name}, line {line}"):
            name = row[next(column for column in STUDY_COLUMNS if column in row)]
            if len(paths := folders[_key(name)]) != 1 or _key(name) in seen:
                raise InputError(f"The study {name!r} is listed twice, or has no folder of its own with that name.")
            seen.add(_key(name))
            above = paths[0].relative_to(table.parent).parts[0]
            patient = next(
                (row[column] for column in PATIENT_COLUMNS if row.get(column)),
                above.partition("_")[0] if re.match(r"\D*\d.*_", above) else above,
            )
            yield Listed(name, partial(read_study, paths[0]), _label(row, label_column), _key(patient))


def _scope_mri(folder: Path, label_column: str, problems: Problems) -> Iterator[Listed]:
    studies, facts = defaultdict(list), {}
    for line, row in _labelled_rows(folder / "metadata.csv", label_column).items():
        with (
            problems.noted(f"{folder.name}/metadata.csv, line {line}"),
            reading(folder / "metadata.csv", "ScopeMRI's table"),
        ):
            if (view := row["view"].lower()) in VIEWS:
                sequence = row["sequence_type"] if row["sequence_type"] in SEQUENCES else "other"
                fat, contrast = (
                    row["fat_sat"].lower() == "yes" or sequence == "STIR",
                    row["contrast_or_no"].upper() in ("W", "YES"),
                )
                series = Series(line, "", 0, view, sequence, fat, arthrogram=contrast, body_part="shoulder")
                studies[row["mri_id"]].append((series, folder / row["mri_id"] / f"{row['unique_id']}.npy"))
                facts[row["mri_id"]] = _label(row, label_column), row.get("patient_folder") or row["mri_id"]
    yield from (Listed(name, partial(_arrays, studies[name]), *facts[name], folder.name) for name in facts)


def _saved(folder: Path) -> Listed:
    """A case that was added from Slicer."""
    with reading(folder / SAVED_CASE, "a saved case"):
        case = json.loads((folder / SAVED_CASE).read_bytes())
        files = [(Series(**series), folder / f"{number}.nrrd") for number, series in enumerate(case["series"])]
        return Listed(
            folder.name,
            lambda: [(one, read_volume(path)) for one, path in files],
            case["label"],
            folder.name.partition("_")[0],
        )


def _arrays(files: list[tuple[Series, Path]]) -> Study:
    """They have no geometry, and are taken to be stored as they are viewed."""
    study = []
    for series, path in files:
        with reading(path, "a stack of slices"):
            voxels, (down, right) = np.load(path, mmap_mode="r"), np.array(HANGING[series.view], float)
            check_voxel_count(voxels.shape)
            geometry = Geometry(np.array([np.cross(right, down), down, right]))
            study.append((series, Volume(voxels.reshape(-1, *voxels.shape[-2:]), geometry)))
    return study


def _labelled_rows(table: Path, label_column: str) -> dict[int, dict[str, str]]:
    def is_header(names: list[str]) -> bool:
        return bool(set(names) & set(STUDY_COLUMNS) and _label_columns(names, label_column))

    return read_table(table, is_header, f"the columns study and {label_column or 'bankart'} (or see --label-column)")


def _label_columns(names: list[str], chosen: str) -> list[str]:
    return [name for name in names if (name == column_name(chosen) if chosen else "bankart" in name or name == "label")]


def _label(row: dict[str, str], chosen: str) -> int:
    column, *others = _label_columns(list(row), chosen)
    if others:
        raise InputError(f"Both {column} and {others[0]} could be the label. Choose one (--label-column).")
    for label, spellings in TRUTHS.items():
        if re.sub(r"[.,]0+$", "", row[column].casefold()) in spellings.split():
            return label
    raise InputError(f"The label is {row[column]!r}. Write 1 for a lesion and 0 for none.")


def _by_key(folder: Path, pattern: str) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in folder.glob(pattern):
        found[_key(path.name)].append(path)
    return found


def _key(name: str) -> str:
    """Spreadsheets drop the zeros before a number, and some add .0 after it."""
    return (
        str(int(match[1]))
        if (match := re.fullmatch(r"(\d+)([.,]0)?", name))
        else unicodedata.normalize("NFKC", name).casefold()
    )
