"""A bundle as a folder: `manifest.json`, memory-mapped `.npy` arrays and a model card. No pickle."""

import hashlib
import json
import os
import re
import secrets
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from firstlang.models.bundle.card import model_card
from firstlang.models.bundle.contents import Bundle
from firstlang.models.bundle.migration import migrated
from firstlang.models.bundle.swapping import swap_in
from firstlang.models.errors import BundleError

FORMAT = 2  # also fixes the normaliser, tokeniser, tagger, hash and audio front end
MANIFEST = "manifest.json"
CARD = "README.md"
STARTER = Path(__file__).parent.parent / "starter"
SHIPPED = {"starter": STARTER, "open": STARTER.with_name("open")}
_ARRAY = re.compile(r"\d+\.npy")
_BUNDLE = TypeAdapter(Bundle)


def bundle_folder(name: Path | None) -> Path:
    """None is the starter. `starter` and `open` name the shipped bundles, where there is no such folder."""
    return (STARTER if name is None else name if name.is_dir() else SHIPPED.get(str(name), name)).resolve()


def load_bundle(name: Path | None) -> Bundle:
    folder = bundle_folder(name)  # resolved once, in case it is a link that a deployment moves
    manifest = _read_manifest(folder / MANIFEST)

    def load(name: str) -> np.ndarray:
        path = folder / name
        if not _ARRAY.fullmatch(name) or not path.is_file():
            raise BundleError(f"{path}: is missing; copy the bundle again")
        if _checksum(path) != manifest["checksums"].get(name):
            raise BundleError(f"{path}: is truncated or altered (its checksum differs); copy the bundle again")
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))

    try:
        bundle = _BUNDLE.validate_python(
            migrated(manifest["bundle"], manifest["firstlang_format"]), context={"load": load}
        )
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise BundleError(f"{folder / MANIFEST}: {where}: {first['msg']}; train the bundle again") from error
    return replace(bundle, name=f"{bundle.name}-{manifest['checksum'][:8]}")


def save_bundle(bundle: Bundle, folder: Path) -> None:
    """Writes beside `folder` and swaps, so that what was there stays whole until the new bundle is."""
    check_destination(folder)
    folder = folder.resolve()
    draft = folder.with_name(f".{folder.name}.{secrets.token_hex(4)}.partial")
    try:
        draft.mkdir(parents=True)
        _write(bundle, draft)
        swap_in(draft, folder)
    except OSError as error:
        raise BundleError(f"{folder}: could not be written ({error.strerror or error}) and is as it was") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def check_destination(folder: Path) -> None:
    parent = next(path for path in folder.resolve().parents if path.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise BundleError(f"{parent}: is not a folder that you may write to; choose another folder")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    manifest = folder / MANIFEST
    if not manifest.is_file() or b'"firstlang_format"' not in manifest.read_bytes():
        raise BundleError(f"{folder}: exists and is not a bundle, so it is left alone; choose another folder")
    for path in folder.iterdir():
        if path.name not in (MANIFEST, CARD, ".DS_Store") and not _ARRAY.fullmatch(path.name):
            raise BundleError(f"{path}: is not part of the bundle and would be lost; move it, or choose another folder")


def _write(bundle: Bundle, folder: Path) -> None:
    arrays: dict[str, np.ndarray] = {}

    def name_of(array: np.ndarray) -> str:
        name = f"{len(arrays):03}.npy"
        arrays[name] = array
        return name

    content = _BUNDLE.dump_python(bundle, mode="json", context={"save": name_of})
    for name, array in arrays.items():
        np.save(folder / name, np.ascontiguousarray(array), allow_pickle=False)
    checksums = {name: _checksum(folder / name) for name in arrays}
    manifest = {"firstlang_format": FORMAT, "checksums": checksums, "bundle": content}
    manifest["checksum"] = _digest(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
    (folder / CARD).write_text(model_card(bundle), encoding="utf-8")
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise BundleError(f"{path}: is missing, so this is no bundle; name the folder that training saved")
    try:
        manifest = json.loads(path.read_bytes())
        version = int(manifest["firstlang_format"])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise BundleError(f"{path}: is truncated, or is not a firstlang manifest; copy the bundle again") from error
    if version > FORMAT:
        raise BundleError(f"{path}: has format {version}, newer than this release's {FORMAT}; upgrade firstlang")
    if manifest.get("checksum") != _digest(manifest):
        raise BundleError(f"{path}: is altered (its checksum differs); copy the bundle again")
    return manifest


def _digest(manifest: dict[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
