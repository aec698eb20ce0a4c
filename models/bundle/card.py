"""The model card that every bundle carries as its README.md."""

import re
from dataclasses import astuple

from firstlang.models.bundle import strangers
from firstlang.models.bundle.contents import Bundle, Track
from firstlang.models.sample import OTHER

CAUTION = (
    "A prediction is a guess from patterns in its corpora. It is no ground for a decision about a person, "
    "and it says nothing of nationality, ethnicity or origin."
)


def model_card(bundle: Bundle) -> str:
    provenance = bundle.provenance
    sections = [
        f"# firstlang bundle: {markdown_text(bundle.name)}",
        "It estimates a person's first language among the labels below. Expect less on other people, topics "
        "and microphones than those it was trained on.",
        f"**{CAUTION}**",
        *(_on_strangers(name, track) for name, track in bundle.tracks.items() if track.strangers),
        *(_track(name, track) for name, track in bundle.tracks.items()),
    ]
    if vectors := bundle.vectors:
        kind = " They are neural embeddings in the i-vector's place." if vectors.embedder else ""
        sections.append(f"## Vectors\n\n{vectors.length} numbers from `{vectors.extractor}`.{kind}")
    credits = provenance.recipe.get("credits", "").strip()
    versions = ", ".join(f"{name} {version}" for name, version in provenance.versions.items())
    sections += [
        f"## Data and licence\n\n{credits or 'The recipe states no credits; the licence of the data applies.'}",
        f"## Provenance\n\nRecipe `{provenance.recipe['name']}`; seed {provenance.seed}; "
        f"corpus digest `{provenance.fingerprint}`; {versions}. "
        "`manifest.json` holds the whole recipe.",
    ]
    return "\n\n".join(sections) + "\n"


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(text.split()))


def _on_strangers(name: str, track: Track) -> str:
    corpora = [
        f"| {markdown_text(corpus)} | {len(strangers.recalls(by_label))} | {mean:.3f} |"
        for corpus, by_label in track.strangers.items()
        if (mean := strangers.mean_recall(by_label)) is not None
    ]
    by_label = strangers.pooled(track.strangers)
    found = strangers.recalls(by_label)
    languages = [f"| {markdown_text(x)} | {by_label[x].texts:,} | {recall:.2f} |" for x, recall in found.items()]
    unchecked = [
        f"{markdown_text(x)} ({by_label[x].texts if x in by_label else 0})"
        for x in track.labels
        if x not in (*found, OTHER)
    ]
    return "\n\n".join(
        [
            f"## Accuracy on strangers: {name}",
            f"Each corpus was held out of all fitting, and `{track.default}` chose among all {len(track.labels)} "
            f"labels, so chance is {1 / len(track.labels):.3f}. "
            f"A language counts where it has {strangers.FEWEST_TEXTS} texts or more.",
            "\n".join(["| Corpus | Languages | Mean recall |", "|---|---|---|", *corpora]),
            "\n".join(["| Language | Texts | Recall |", "|---|---|---|", *languages]),
            f"**Not checked,** for lack of real texts (their number in brackets): {', '.join(unchecked) or 'none'}.",
            "If you know which languages are possible, name them in `languages`; if you know how common each is, give "
            "`priors`.",
            *(markdown_text(hint).replace("\\`", "`") for hint in track.hints),
        ]
    )


def _track(name: str, track: Track) -> str:
    labels = ", ".join(f"{markdown_text(x)} ({n:,})" for x, n in zip(track.labels, track.counts, strict=True))
    rows = [
        f"| {markdown_text(model)}{' (default)' * (model == track.default)} | "
        + " | ".join(f"{figure:.3f}" for figure in astuple(track.models[model].figures))
        + " |"
        for model in track.models
    ]
    header = ["| Model | Accuracy | Macro-F1 | Log loss | Calibration error | Coverage |", "|---" * 6 + "|"]
    table = "\n".join(header + rows)
    return "\n\n".join(
        [
            f"## {name}",
            f"Trained{' or calibrated' * bool(track.priors)} on: {labels}.",
            f"Measured on {track.measured_by}.",
            table,
            *track.notes,
        ]
    )
