"""Model files of format 1, brought to the current format as they are read."""

import math
from typing import Any

from eigenfaces.archive import VERSION_KEY
from eigenfaces.normalization.features import PIXELS, Features
from eigenfaces.normalization.hog import COARSE_HOG, HOG, MIXED_HOG, SHARP_HOG
from eigenfaces.recognition.thresholds import variant_of

_KINDS = {
    "pixels": PIXELS,
    "aligned gradients": HOG,
    "fine gradients": SHARP_HOG,
    "coarse gradients": COARSE_HOG,
    "mixed gradients": MIXED_HOG,
}


def migrate_model(entries: dict[str, Any]) -> dict[str, Any]:
    """Keep the face space exactly, so that distances stay the same, and convert the thresholds.

    Format 1 has no spacing. It has the least usual distance from a held-out face to the training
    people, which is a little less, so the converted threshold errs on the strict side.
    """
    if entries[VERSION_KEY] > 1:
        return entries
    unit, people = entries["space.unit"], entries["thresholds.strangers"]
    features = Features(_KINDS[entries["description"]], entries["aligned"])
    migrated = {key: value for key, value in entries.items() if key.startswith("space.subspace.")}
    migrated |= {
        "method": entries["method"],
        "pixel_basis": entries.get("likeness"),
        "seen": entries.get("seen"),
        "space.features.kind": features.kind,
        "space.features.aligned": features.aligned,
        "space.class_means": unit,
        "rule.variant": variant_of("robust" if unit else entries["method"], features, unit),
        "rule.spacing": entries["thresholds_for_others.stand_in"],
        "rule.spread": math.sqrt(entries["space.subspace.total_variance"]),
        "rule.people": people,
        "rule.faces": max(len(entries.get("seen", ())), people),
        "rule.components": len(
            entries.get("space.projection", entries["space.subspace.components"])
        ),
        "rule.reused": True,
    }
    if "space.projection" in entries:
        migrated["space.discriminant.projection"] = entries["space.projection"]
        migrated["space.discriminant.unit_length"] = unit
    return migrated
