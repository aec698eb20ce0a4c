"""The model `llm` on any bundle, and the options under which the bundle answers when that fails."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from firstlang.models.bundle.contents import Bundle, Figures, Model, Track
from firstlang.models.calibration.combiners import SoftmaxLayer
from firstlang.models.calibration.uncertainty import LengthCurve
from firstlang.models.inference.options import Options
from firstlang.models.llm.prompting import check_language_names, read_prompt
from firstlang.models.members.group import MemberGroup
from firstlang.models.members.llm import LLM, LlmMember
from firstlang.models.sample import OTHER, TEXT_INPUTS, TRACK_OF, label_key

_UNMEASURED = Figures(*[float("nan")] * 5)
_default_prompt = cache(read_prompt)


def with_reader(bundle: Bundle, languages: Sequence[str] | None) -> Bundle:
    """Each text's track gets an uncalibrated `llm` for its only model, unless it has one fitted for these languages."""
    spelt = {label_key(label): label for label in bundle.labels}
    named = {label_key(name): spelt.get(label_key(name), name.strip()) for name in languages or ()}
    check_language_names([name for key, name in named.items() if key not in spelt])
    tracks, groups = dict(bundle.tracks), dict(bundle.groups)
    for input in TEXT_INPUTS:
        name = TRACK_OF[(input,)]
        own = tracks.get(name)
        if own and LLM in own.models and set(named.values()) <= set(own.labels):
            continue
        labels = tuple(sorted(named.values())) or (own or bundle.tracks.get("essay") or bundle).labels
        members = [m for group in bundle.groups.values() for m in group.members.values() if isinstance(m, LlmMember)]
        member = LlmMember(input, labels, members[0].prompt if members else _default_prompt())
        model = Model((LLM,), SoftmaxLayer((1.0,), (0.0,) * len(labels)), LengthCurve(), (), _UNMEASURED)
        groups[f"{LLM} {name}"] = MemberGroup(len(labels), {LLM: member}, {})
        tracks[name] = Track(labels, (1,) * len(labels), f"{LLM} {name}", {LLM: model}, LLM, "nothing")
        tracks = {track: kept for track, kept in tracks.items() if track not in ("speech", "fusion")}
    return (
        bundle
        if tracks.keys() == bundle.tracks.keys() and len(groups) == len(bundle.groups)
        else replace(bundle, tracks=tracks, groups=groups, pairings={})
    )


def without_reader(options: Options, labels: tuple[str, ...]) -> Options:
    """The languages that only a language model knows become `Other`, or are dropped."""
    known = {label_key(label) for label in labels}

    def own(name: str) -> str:
        return name if label_key(name) in known else OTHER

    languages = [name for name in map(own, options.languages or ()) if label_key(name) in known]
    priors = options.priors
    if priors is not None and not isinstance(priors, str):
        priors = {own(name): weight for name, weight in priors.items() if label_key(own(name)) in known} or None
    return replace(options, languages=languages if len(set(languages)) > 1 else None, priors=priors)
