"""Marker labels of Plug-in Gait, CMU, Helen Hayes, Qualisys/ISB and OptiTrack, under any prefix.

Inside the solver a marker goes by its Plug-in Gait label. Whatever is not listed here, such as angles,
forces and solved points, is never looked at.
"""

import re
from collections.abc import Iterable, Mapping

from ..errors import EightcountError

_SIDED = {
    "ASI": "ASIS FWT IAS WAISTFRONT FRONTWAIST",
    "PSI": "PSIS BWT IPS WAISTBACK BACKWAIST",
    "KNE": "KNEE FLE LFC KNEEOUT KNEELAT KNEELATERAL LATKNEE LEK",
    "KNM": "MKN MKNE FME MFC KNEEIN KNEEMED KNEEMEDIAL MEDKNEE MKNEE",
    "ANK": "ANKLE FAL LMAL LM ANKLEOUT ANKLELAT ANKLELATERAL LATANKLE",
    "MED": "MMA MANK TAM MMAL MM ANKLEIN ANKLEMED ANKLEMEDIAL MEDANKLE MANKLE",
    "HEE": "HEEL FCC CAL CALC HEELBACK",
    "TOE": "FM2 MT2 FOREFOOT2",
    "TIP": "TOETIP DP1",
    "MT1": "FM1 TOEIN TOEMED",
    "MT5": "FM5 TOEOUT TOELAT FOREFOOT5",
    "THI": "THIGH TH TH1 WAND1 THIGHFRONT THIGHUPPER",
    "TH2": "THIGH2", "TH3": "THIGH3", "TH4": "THIGH4",
    "TIB": "SHN SHA SHIN SHANK SK SK1 SH1 WAND2 SHANKUPPER SHINFRONT",
    "SK2": "SH2", "SK3": "SH3", "SK4": "SH4",
    "FT1": "", "FT2": "", "FT3": "",
    "SHO": "SHOULDER SHOULDERTOP AC ACR ACROMION ACROMIUM SAJ SAE CAJ",
    "UPA": "UA UA1 BICEPS BICEP UARMHIGH WAND3 ARM",
    "ELB": "ELBOW HLE ELBOWOUT ELBOWLAT LEE",
    "ELM": "MEP MELB HME ELBOWIN ELBOWMED MEE",
    "FRM": "FRA FOREARM FARM F1 WAND4",
    "WRA": "RSP WRISTIN WRISTMED IWR",
    "WRB": "USP UHE WRISTOUT WRISTLAT OWR",
    "WRI": "WRIST",
    "FIN": "HM2 HM1 HAND HAND2 HANDIN IHAND",
    "HM5": "HL5 HANDOUT OHAND",
    "FHD": "HDF HEADFRONT AH",
    "BHD": "HDB HEADBACK PH",
}  # fmt: skip
_CENTRAL = {
    "SACR": "SACRUM SACRAL VSACRAL VSAC S2 WAISTBACK",
    "PV1": "", "PV2": "", "PV3": "", "PV4": "",
    "C7": "CV7 BACKTOP SPINETOP",
    "T10": "T8 TV10 TV8 TV7 TV12 MAI",
    "CLAV": "SNJ SJN IJ CHEST",
    "STRN": "SXS PX STERNUM XIPH",
    "RBAK": "RBAC RSCAP ROFF ROFFSET BACKRIGHT",
    "LBAK": "LBAC LSCAP BACKLEFT",
    "HEADTOP": "TOPHEAD", "HEADFRONT": "FRONTHEAD SGL", "HEADSIDE": "REARHEAD HEADREAR HEADL", "HEADR": "",
}  # fmt: skip


def _aliases() -> dict[str, str]:
    out = {}
    for name, others in _SIDED.items():
        for side, word in (("L", "LEFT"), ("R", "RIGHT")):
            for alias in (name, *others.split()):
                # OptiTrack puts the side in the middle of its waist markers.
                forms = (alias + side, alias + word, side + alias, word + alias, alias.replace("WAIST", "WAIST" + side))
                out |= {form: side + name for form in forms if form != alias}
    return out | {alias: name for name, others in _CENTRAL.items() for alias in (name, *others.split())}


_ALIASES = _aliases()
_ANCHORS = [alias for alias, name in _ALIASES.items() if name in ("LASI", "LKNE", "LANK", "PV1")]
_FEWEST, _LONGEST_ALIAS = 6, max(map(len, _ALIASES))


def _plain(label: str) -> str:
    return re.sub(r"[\W_]", "", label.upper())


def _subjects(labels: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each prefix that stands before a body's worth of markers, our names to the file's labels."""
    plain = {label: _plain(label) for label in labels}
    prefixes = {text.removesuffix(anchor) for text in plain.values() for anchor in _ANCHORS if text.endswith(anchor)}
    out: dict[str, dict[str, str]] = {prefix: {} for prefix in sorted(prefixes | {""})}
    for label, text in plain.items():
        for cut in range(max(len(text) - _LONGEST_ALIAS, 0), len(text)):
            if (name := _ALIASES.get(text[cut:])) and text[:cut] in out:
                out[text[:cut]].setdefault(name, label)
    most = max(map(len, out.values()))
    return {prefix: markers for prefix, markers in out.items() if len(markers) >= min(most, max(_FEWEST, most / 3))}


def has_pelvis(labels: Iterable[str], names: Mapping[str, str]) -> bool:
    """Whether these are markers on the skin rather than a tracker's joints, which can have the same names."""
    return any({"LASI", "RASI", "PV1"} & markers.keys() for markers in _subjects([*labels, *names]).values())


def identify(
    seen: Mapping[str, int], subject: str | None, names: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Our names to labels, and notes, given how many frames each label is seen in."""
    subjects, notes = _subjects(label for label, count in seen.items() if count), []
    titles = {prefix: _title(prefix, markers) for prefix, markers in subjects.items()}
    if subject is not None and _plain(subject) not in subjects:
        raise EightcountError(f"there is no subject {subject!r}; the subjects are {', '.join(titles.values())}")
    chosen = max(subjects, key=lambda prefix: sum(seen[label] for label in subjects[prefix].values()))
    chosen = chosen if subject is None else _plain(subject)
    if len(subjects) > 1:
        notes.append(f"subject {titles[chosen]} of {', '.join(titles.values())}")
    markers = dict(subjects[chosen])
    by_plain = {_plain(label): label for label in seen}
    for ours, theirs in names.items():
        if _plain(ours) not in _ALIASES:
            raise EightcountError(
                f"{ours!r} is not a marker that is known; use Plug-in Gait's labels, such as LASI or RKNE"
            )
        if (label := by_plain.get(_plain(theirs), by_plain.get(chosen + _plain(theirs)))) is None:
            raise EightcountError(f"there is no marker {theirs!r} to be {ours}")
        markers = {name: other for name, other in markers.items() if other != label} | {_ALIASES[_plain(ours)]: label}
    return markers, notes


def _title(prefix: str, markers: dict[str, str]) -> str:
    label = next(iter(markers.values()), "")
    return next(label[:end] for end in range(len(label) + 1) if _plain(label[:end]) == prefix) or "(no prefix)"
