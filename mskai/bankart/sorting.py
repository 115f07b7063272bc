"""Sorting a study's series by their geometry, tags and names together. Each answer comes with its reason."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from mskai.laterality import UNKNOWN, side_of_tag
from mskai.mri import EXCLUDED, PHANTOM, VIEWS, Header, Series

Value = TypeVar("Value")
Answer = tuple[Value, str]

NAME = ("SeriesDescription",)
CONTEXT = ("BodyPartExamined", "StudyDescription", "ProtocolName", "SeriesDescription")
FEWEST_SLICES = 5
OBLIQUE = 0.35  # both in-plane parts of the normal exceed this when a view is turned 20 to 70 degrees
OFF_CENTRE_MM = 50

LOCALISER = "loc localizer localiser locator scout survey reperage calibration smartbrain"
VIEW_WORDS = {
    "axial": "ax axi axial tra trans transverse transversal",
    "coronal": "cor coro coronal paracor",
    "sagittal": "sag sagi sagittal parasag",
}
SEQUENCE_WORDS = {"STIR": "stir tirm", "MERGE": "merge medic mffe", "PD": "pd dp pdw pdfs", "T1": "t1", "T2": "t2"}
FAT_WORDS = "fs fatsat fsat pdfs wfs spir spair sfs chess"
NO_AGENT = "off no none n a non sans"
SIDE_WORDS = {
    "left": "left lt l gauche links li izquierdo sinistra",
    "right": "right rt r droit droite rechts re derecho destra",
}
BODY_WORDS = {
    "shoulder": "shoulder shoulders epaule schulter hombro spalla ombro schouder",
    "knee": "knee genou knie rodilla ginocchio",
    "spine": "spine lspine cspine tspine lumbar cervical rachis",
    "other": "hip hanche ankle cheville foot elbow coude wrist poignet hand brain head pelvis abdomen breast",
}


def sort_study(headers: Sequence[Header]) -> list[Series]:
    side, body_part = _side(headers), _body_part(headers)
    own = [
        {
            "view": _view(one, side[0], body_part[0]),
            "sequence": (kind := _sequence(one)),
            "fat_suppressed": _fat(one, kind[0]),
        }
        for one in headers
    ]
    shared = {"side": side, "body_part": body_part, "arthrogram": _arthrogram(headers, own)}
    return [
        Series(
            number=int(header.number("SeriesNumber")),
            description=str(header.tag("SeriesDescription") or ""),
            slices=header.slices,
            is_phantom=header.tag("Manufacturer") == PHANTOM,
            reasons={name: reason for name, (_, reason) in (answers | shared).items()},
            **{name: value for name, (value, _) in (answers | shared).items()},  # type: ignore[arg-type]
        )
        for header, answers in zip(headers, own, strict=True)
    ]


def _named(words: set[str], vocabulary: dict[str, str]) -> list[str]:
    return [meaning for meaning, spellings in vocabulary.items() if words & set(spellings.split())]


def _view(header: Header, side: str, body_part: str) -> Answer[str]:
    words, (x, y, z) = header.words(*NAME), header.normals[0]
    exclusions = {
        "it is a localiser": header.words(*NAME, "ImageType") & set(LOCALISER.split()),
        "it is an ABER view": "aber" in words,
        "it has slices in several planes, as a localiser has": abs(header.normals @ header.normals[0]).min() < 0.5,
        "it has too few slices": header.slices < FEWEST_SLICES,
        "it is not MRI": header.tag("Modality") not in ("MR", None),
    }
    if reason := next((reason for reason, applies in exclusions.items() if applies), None):
        return EXCLUDED, reason
    nearest, named = VIEWS[int(np.argmax(np.abs([z, y, x])))], _named(words, VIEW_WORDS)
    if nearest == "axial" or min(abs(x), abs(y)) < OBLIQUE:
        return nearest, "by its geometry" + (", against its name" if named and nearest not in named else "")
    if len(named) == 1 and named[0] != "axial":
        return named[0], "by its name, as its geometry is oblique"
    if side != UNKNOWN and body_part in ("shoulder", UNKNOWN):
        # The coronal plane follows the scapula, which runs outwards and forwards.
        return "coronal" if (x * y > 0) == (side == "left") else "sagittal", f"by its slant in a {side} shoulder"
    return nearest, "by the nearest axis, though it is oblique: check it"


def _sequence(header: Header) -> Answer[str]:
    repetition, inversion = header.number("RepetitionTime"), header.number("InversionTime", "InversionTimes")
    echo, kinds = header.number("EchoTime", "EffectiveEchoTime"), header.words("ScanningSequence", "EchoPulseSequence")
    named, timing = _named(header.words(*NAME), SEQUENCE_WORDS), f"TR {repetition:g}, TE {echo:g}"
    if 80 <= inversion <= 280 and repetition > 1000:
        return "STIR", f"by its inversion time of {inversion:g} ms"
    if named and (len(named) == 1 or named[0] in ("STIR", "MERGE") or not echo):
        return named[0], f"by its name ({timing})"
    if not (repetition and echo) or "ep" in kinds or inversion > 280:
        return "other", "neither its name nor its timing tells"
    if kinds & {"gr", "gradient"}:
        return "T1" if echo < 8 else "other", f"a gradient echo with {timing}"
    return "T1" if repetition < 1000 else "T2" if echo >= 60 else "PD", f"by its timing ({timing})"


def _fat(header: Header, sequence: str) -> Answer[bool]:
    """Siemens writes FS into Image Type for something else, so that tag does not count."""
    words, fat_words = header.words(*NAME), set(FAT_WORDS.split())
    if sequence == "STIR":
        return True, "STIR suppresses fat"
    if header.words("ScanOptions") & fat_words or "fat" in header.words("SpectrallySelectedSuppression"):
        return True, "by its scan options"
    is_named = words & fat_words or words >= {"fat", "sat"} or words >= {"dixon", "w"}
    if is_named and not words & {"no", "non", "sans", "ohne"}:
        return True, "by its name"
    return False, "neither its scan options nor its name say so"


def _side(headers: Sequence[Header]) -> Answer[str]:
    offsets = [one.centre[0] for one in headers if one.centre is not None]
    offset = float(np.median(offsets)) if offsets else 0
    evidence = {
        "by its tag": {
            side_of_tag(one.tag(name) or "")
            for one in headers
            for name in ("Laterality", "ImageLaterality", "FrameLaterality")
        },
        "by its name": set(_named(set().union(*(one.words(*CONTEXT) for one in headers)), SIDE_WORDS)),
        "by its place in the scanner": {"left" if offset > 0 else "right"} if abs(offset) > OFF_CENTRE_MM else set(),
    }
    known = ((sides.pop(), reason) for reason, found in evidence.items() if len(sides := found - {UNKNOWN}) == 1)
    return next(known, (UNKNOWN, "nothing tells it"))


def _body_part(headers: Sequence[Header]) -> Answer[str]:
    for keyword in CONTEXT:
        if len(named := _named(set().union(*(one.words(keyword) for one in headers)), BODY_WORDS)) == 1:
            return named[0], f"by its {keyword} tag"
    return UNKNOWN, "nothing tells it"


def _arthrogram(headers: Sequence[Header], answers: Sequence[dict[str, Answer[object]]]) -> Answer[bool]:
    words = set().union(*(one.words(*CONTEXT, "ContrastBolusRoute") for one in headers))
    agents = set().union(*(one.words("ContrastBolusAgent") for one in headers)) - set(NO_AGENT.split())
    suppressed_t1 = (one for one in answers if one["sequence"][0] == "T1" and one["fat_suppressed"][0])
    t1_views = {one["view"][0] for one in suppressed_t1} - {EXCLUDED}
    if "mra" in words or any(word.startswith(("arthro", "artro")) or word.endswith("articular") for word in words):
        return True, "by its name or the contrast's route"
    if words & {"iv", "intravenous"}:
        return False, "the contrast was intravenous"
    if agents or len(t1_views) > 1:
        return True, "contrast was given" if agents else "it has fat-suppressed T1 in several views"
    return False, "there is no sign of contrast"
