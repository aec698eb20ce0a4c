"""From the manifest of an older format to today's. The arrays stay as they are."""

from typing import Any

Fields = dict[str, Any]


def migrated(bundle: Fields, version: int) -> Fields:
    return _from_format_1(bundle) if version == 1 else bundle


def _from_format_1(bundle: Fields) -> Fields:
    """It kept each kind of member in a field of its own, and an encoder's weights beside the vector's."""
    tracks = {name: {**track, "group": track["scorers"]} for name, track in bundle["tracks"].items()}
    return {**bundle, "tracks": tracks, "groups": {name: _group(old) for name, old in bundle["scorers"].items()}}


def _group(old: Fields) -> Fields:
    members = {name: {"kind": "linear", **fields} for name, fields in old["linear"].items()}
    members |= {name: {"kind": "gated", **fields} for name, fields in old["gated"].items()}
    for input, encoder in old["encoders"].items():
        if (name := f"{input}:encoder") in members:
            weights = {"weights": old["dense"][name], "bias": members[name]["bias"]}
            members[name] = {"kind": "encoder", "input": input, **encoder, **weights}
    return {
        "labels": old["labels"],
        "members": members,
        "tables": old["tables"],
        "vector_weights": old["dense"].get("ivector"),
    }
