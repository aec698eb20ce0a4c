"""Each language's most telling n-grams, as text. A bundle keeps only hashes, so the corpus spells them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from firstlang.models.bundle.contents import Bundle
from firstlang.models.members.names import Block
from firstlang.models.sample import TRACKS
from firstlang.models.text.hashing import code_points, lengthen
from firstlang.models.text.lexicon import TAGS
from firstlang.models.text.spaces import parse_space
from firstlang.models.text.tokenising import MARK, character_table, classify, tokenise
from firstlang.models.text.views import BOW, MIXED, POS, RCHAR, Text, analyse
from firstlang.training.data.corpus import Document

READABLE = ("bow1", "bow2", "rchar4", "mixed2")
SHOWN = 6
FEWEST_DOCUMENTS = 3  # a rarer n-gram may identify its writer
MOST_DOCUMENTS = 2000


def telling_features(bundle: Bundle, track: str, documents: Sequence[Document]) -> dict[str, dict[str, list[str]]]:
    """label -> space -> the n-grams with the largest weights, in the first linear member that has the space."""
    if track not in bundle.tracks or TRACKS[track][0] == "ivector":
        return {}
    input, labels = TRACKS[track][0], bundle.tracks[track].labels
    group = bundle.groups[bundle.tracks[track].group]
    own = {member for model in bundle.tracks[track].models.values() for member in model.members}
    members = [group.members[name] for name in sorted(own, key=lambda name: (name != f"joined:{track}", name))]
    strings = (bundle.preparation.string(input, getattr(d.sample, input)) for d in documents[:MOST_DOCUMENTS])
    texts = [analyse(string) for string in strings]
    found: dict[str, dict[str, list[str]]] = {}
    for space in READABLE:
        columns = (member.lookups().get(Block(input, space)) for member in members)
        if (first := next((column for column in columns if column is not None), None)) is None:
            continue
        keys, weights = group.tables[input].weights(space)
        spelt = _spell(space, texts)
        known = np.flatnonzero(np.isin(keys, np.array(list(spelt), np.uint64)))
        for place, label in enumerate(labels):
            strongest = known[np.argsort(-weights[known, first + place])[:SHOWN]]
            found.setdefault(label, {})[space] = [spelt[int(key)] for key in keys[strongest]]
    return found


def _spell(name: str, texts: Sequence[Text]) -> dict[int, str]:
    space, spelt, documents = parse_space(name), {}, Counter[int]()
    for text in texts:
        symbols, parts = text.view(space.view), _parts(text, space.view)
        hashes = np.empty(len(symbols), np.uint64)
        starts = dict(
            zip(hashes[: lengthen(hashes, symbols, 0, space.order)].tolist(), range(len(parts)), strict=False)
        )
        documents.update(starts.keys())
        for key, start in starts.items():
            if documents[key] == FEWEST_DOCUMENTS:
                spelt[key] = ("" if space.view == RCHAR else " ").join(parts[start : start + space.order])
    return spelt


def _parts(text: Text, view: int) -> list[str]:
    """What each symbol of the view stands for."""
    if view == RCHAR:
        return list(text.string.replace(" ", "␣").replace("\n", "↵"))
    kinds, lower = classify(code_points(text.string), character_table())
    spans = tokenise(kinds, lower).tolist()
    if view == BOW:
        return [text.string[start:end].lower() for start, end in spans if kinds[start] != MARK or end - start > 1]
    tokens = zip(spans, text.view(POS).tolist(), text.view(MIXED).tolist(), strict=True)
    return [TAGS[tag] if symbol == tag else text.string[start:end].lower() for (start, end), tag, symbol in tokens]
