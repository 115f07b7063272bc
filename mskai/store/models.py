"""Finding, importing and removing models."""

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mskai.errors import InputError
from mskai.progress import Progress
from mskai.store.cards import WEIGHTS, Card, read_card
from mskai.store.catalogue import Entry, catalogue, sha256, store_folder
from mskai.store.download import fetch
from mskai.store.listing import model_names, new_model_folder, own_folders


@dataclass(frozen=True)
class Model:
    weights: Path
    card: Card = field(compare=False)
    sha256: str

    @property
    def description(self) -> dict[str, Any]:
        """For a report. A folder's or a file's name could name a patient, so the checksum stands for it."""
        return {key: self.card[key] for key in ("name", "base", "training_data") if key in self.card} | {
            "sha256": self.sha256
        }


def resolve_model(model: str, method: str, progress: Progress) -> Model:
    """`model` is a name in the catalogue or the store, a model folder, or a file of weights."""
    if entry := catalogue().get(model):
        found = Model(fetch(entry, progress), _card_of(entry), entry.sha256)
    else:
        path = own_folders().get(model) or Path(model).expanduser()
        if not path.exists():
            known = ", ".join(model_names(method)) or "none"
            raise InputError(f"There is no model {model}. Give a model's folder, or a stored one ({known}).")
        if path.is_file() and method != "elbow":
            raise InputError(f"{path.name} is a file. Give the model's folder.")
        found = _model_in(path) if path.is_dir() else Model(path, _card_of_file(path), sha256(path))
        if entry := _entry_with(found.sha256):
            found = replace(found, card=_card_of(entry))
    if found.card["method"] != method:
        raise InputError(f"{model} is a model for {found.card['method']}. Choose one for {method}.")
    return found


def import_model(source: Path, name: str = "", method: str = "", facts: Card | None = None) -> str:
    """Copy a model folder, a catalogue's file, or a foreign checkpoint for `method`. Returns its name."""
    if not source.exists():
        raise InputError(f"{source} does not exist. Check the path.")
    entry = _entry_with(sha256(source)) if source.is_file() else None
    target = (
        entry.path if entry else new_model_folder(name or (source.stem if source.is_file() else source.resolve().name))
    )
    if source.is_dir():
        _model_in(source)
    elif not entry and not method:
        raise InputError(
            f"{source.name} matches no checksum in the catalogue. If it was downloaded, it is damaged. If it is a "
            "checkpoint of your own, name its method (--method)."
        )
    try:
        store_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=store_folder()) as stage:
            copy = Path(stage) / "model"
            if entry:
                shutil.copyfile(source, copy)
            elif source.is_dir():
                shutil.copytree(source, copy, ignore=shutil.ignore_patterns(".*"))
            else:
                _convert(source, copy, method, facts or {})
            copy.replace(target)
    except OSError as error:
        raise InputError(f"The model cannot be stored in {store_folder()} ({error}). Make room there.") from error
    return entry.name if entry else target.name


def remove_model(name: str) -> None:
    if entry := catalogue().get(name):
        entry.path.unlink(missing_ok=True)
    elif name in {folder.name for folder in store_folder().glob("*/")}:
        with tempfile.TemporaryDirectory(prefix=".removed-", dir=store_folder()) as bin_folder:
            (store_folder() / name).replace(Path(bin_folder) / name)  # so that half a model is never in the store
    else:
        raise InputError(f"There is no model {name} in the store. See: mskai models list")


def _convert(checkpoint: Path, folder: Path, method: str, facts: Card) -> None:
    from mskai.store.weights import load_weights, write_model

    folder.mkdir()
    write_model(folder, method, load_weights(checkpoint), _card_of_file(checkpoint) | facts)


def _model_in(folder: Path) -> Model:
    card, checksum = read_card(folder), sha256(folder / WEIGHTS)
    if card.get("weights_sha256", checksum) != checksum:
        raise InputError(f"The weights of the model {folder.name} are damaged. Copy the folder again.")
    return Model(folder / WEIGHTS, card, checksum)


def _card_of_file(checkpoint: Path) -> Card:
    """Only SAM's weights come as a bare file. Its name is all that tells MedSAM's from them."""
    return {"method": "elbow", "settings": {"scaling": "medsam" if "medsam" in checkpoint.name.casefold() else "sam"}}


def _entry_with(checksum: str) -> Entry | None:
    return next((entry for entry in catalogue().values() if entry.sha256 == checksum), None)


def _card_of(entry: Entry) -> Card:
    return {"name": entry.name, "method": entry.method, "settings": entry.settings}
