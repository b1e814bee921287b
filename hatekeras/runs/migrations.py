"""Brings the manifest of an earlier release up to date, in memory. The file never changes."""

import re
from typing import Any


def migrate(content: dict[str, Any]) -> dict[str, Any]:
    return _from_format_1(content) if content["format_version"] == 1 else content


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    # A format 1 export records its stand-ins only as sentences in its caveats.
    caveats = content.get("caveats", [])
    pattern = r"The (encoder|dataset) '(.*)' is a stand-in for '(.*)'\."
    stand_ins = [
        {"kind": match[1], "used": match[2], "wanted": match[3], "reason": ""}
        for caveat in caveats
        if (match := re.fullmatch(pattern, caveat))
    ]
    is_demonstration = any(caveat.startswith("This is a demonstration.") for caveat in caveats)
    content = content | {"is_demonstration": is_demonstration}
    content.setdefault("stand_ins", stand_ins)

    if content.get("ensemble"):
        content["origin"] = "ensembled"
    elif content.get("teacher"):
        content["origin"] = "distilled"
    else:
        content["origin"] = "trained"
    if recipe := content.get("recipe"):
        recipe["text"] |= {"train_on_first_window": True, "min_texts": 1}
        # Format 1 has no `drop_markup`. Markup inside a word is obfuscation, so the setting follows
        # `undo_disguises`.
        recipe["text"]["drop_markup"] = recipe["text"].get("undo_disguises", False)
    if content.get("calibration") and content.get("threshold") is not None:
        # Format 1 stores the threshold after two-class temperature scaling, so undo that.
        temperature = content["calibration"]["temperature"]
        hateful, rest = (p**temperature for p in (content["threshold"], 1 - content["threshold"]))
        content["threshold"] = hateful / (hateful + rest)
    return content | {"format_version": 2}
