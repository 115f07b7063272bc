"""Finding, importing and removing models."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mskai.errors import InputError
from mskai.progress import Progress
from mskai.store.cards import WEIGHTS, Card, read_card, write_card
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
        weights, card = (path / WEIGHTS, read_card(path)) if path.is_dir() else (path, {"method": method})
        checksum = sha256(weights)
        if card.get("weights_sha256", checksum) != checksum:
            raise InputError(f"The weights of the model {path.name} are damaged. Copy the folder again.")
        found = Model(weights, _card_of(entry) if (entry := _entry_with(checksum)) else card, checksum)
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
        read_card(source)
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
    from safetensors.torch import save

    from mskai.store.weights import load_weights

    if method == "elbow" and "medsam" in checkpoint.name.casefold():  # the name is lost in the store
        facts = {"settings": {"scaling": "medsam"}} | facts
    folder.mkdir()
    weights = {name: tensor.contiguous().clone() for name, tensor in load_weights(checkpoint).items()}
    (folder / WEIGHTS).write_bytes(save(weights))
    write_card(folder, method, {"weights_sha256": sha256(folder / WEIGHTS)} | facts)


def _entry_with(checksum: str) -> Entry | None:
    return next((entry for entry in catalogue().values() if entry.sha256 == checksum), None)


def _card_of(entry: Entry) -> Card:
    return {"name": entry.name, "method": entry.method, "settings": entry.settings}
