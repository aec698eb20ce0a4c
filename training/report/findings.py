"""An evaluation's figures as sentences, for the terminal and the report alike."""

from firstlang.training.evaluation.answers import BY_PERSON
from firstlang.training.evaluation.comparing import Comparison
from firstlang.training.evaluation.figures import Json
from firstlang.training.evaluation.held_out import FOLDS
from firstlang.training.evaluation.statistics import Difference

REAL = 0.05  # the p below which a difference is called real


def size(track: str, figures: Json) -> str:
    documents, authors = figures["documents"], figures["authors"]
    if track.endswith(BY_PERSON):
        return f"{documents:,} people"
    return f"{documents:,} documents" + (f" by {authors:,} authors" if authors < documents else "")


def headline(figures: Json) -> str:
    best = figures["best"]["model"]
    model = figures["models"][best]
    low, high = map(share, model["intervals"]["accuracy"])
    which = "best" if figures["best"]["next"] else "only"
    return f"The {which} model is {best}, with accuracy {share(model['accuracy'])} (95% interval {low} to {high})."


def qualifications(part: str, figures: Json) -> list[str]:
    best, default = figures["best"], figures["default"]
    guess = Difference(**best["against_commonest"])
    beats = "is not shown to beat" if guess.p >= REAL else "beats" if guess.difference > 0 else "is worse than"
    sentences = [
        f"It {beats} always naming the commonest label here, {best['commonest']}, which gives {share(guess.other)} "
        f"({_p(guess)})."
    ]
    if best["next"]:
        lead = Difference(**best["against_next"])
        sentences += [
            f"Its lead over the next, {best['next']}, is {_gap(lead)}, {_reading(lead)}."
            if lead.difference
            else f"It has no lead: {best['next']} is as accurate, and log loss breaks the tie.",
            f"It was picked from {len(figures['models'])} models on these same "
            f"{'folds' if part == FOLDS else 'documents'}, so its figure is a little too good.",
        ]
    if default != best["model"]:
        sentences.append(f"The default model, {default}, gives {share(figures['models'][default]['accuracy'])}.")
    return sentences


def verdict(comparison: Comparison) -> list[str]:
    """The headline, then its grounds."""
    accuracy, left_out = comparison.accuracy, sum(comparison.left_out.values())
    relation = "not shown to differ from" if accuracy.p >= REAL else "above" if accuracy.difference > 0 else "below"
    return [
        f"The accuracy of {comparison.system} is {relation} that of {comparison.other}.",
        f"They give {share(accuracy.system)} and {share(accuracy.other)} on the same "
        f"{size(comparison.track, vars(comparison))}: a difference of {_gap(accuracy)}, {_reading(accuracy)}.",
        *([f"Left out for want of a match: {left_out:,}."] if left_out else []),
    ]


def differences(comparison: Comparison) -> dict[str, Difference]:
    found = {"Accuracy": comparison.accuracy, "Macro-F1": comparison.macro_f1, "Log loss": comparison.log_loss}
    return {name: difference for name, difference in found.items() if difference}


def share(value: float) -> str:
    """Never all or none by rounding."""
    return f"{min(max(value, 0.001), 0.999) if 0 < value < 1 else value:.3f}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _p(difference: Difference) -> str:
    return "p < 0.001" if difference.p < 0.001 else f"p = {difference.p:.3f}"


def _gap(d: Difference) -> str:
    return f"{d.difference:+.3f} ({d.low:+.3f} to {d.high:+.3f}, {_p(d)})"


def _reading(difference: Difference) -> str:
    return "which is unlikely to be chance" if difference.p < REAL else "which may well be chance"
