"""A recipe: the TOML file that names the feature spaces and the models."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError, model_validator

from firstlang.models.errors import FirstlangError
from firstlang.models.inference.product import PRODUCT
from firstlang.models.members.gated.settings import GatedSettings
from firstlang.models.members.names import VoterName
from firstlang.models.pretrained import REVISIONS
from firstlang.models.sample import TRACKS
from firstlang.models.text.spaces import PAPER_SPACES, parse_space

FOLDER = Path(__file__).parent / "recipes"
TrackName = Literal["essay", "transcript", "ivector", "speech", "fusion"]


def _checked_space(name: str) -> str:
    parse_space(name)
    return name


SpaceName = Annotated[str, AfterValidator(_checked_space)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Spec(_Strict):
    title: str = ""  # its row in a table
    tracks: tuple[TrackName, ...] = tuple(TRACKS)  # type: ignore[arg-type]


class PlainSpec(_Spec):
    """One kind of member, calibrated."""

    kind: str


class SingleSpec(_Spec):
    kind: Literal["single"]
    voter: VoterName | None = None  # otherwise the most accurate


class VoteSpec(_Spec):
    kind: Literal["vote"]
    order: Literal["greedy", "ranked"] = "greedy"
    size: Literal["best", "half1", "half2"] | Annotated[int, Field(ge=1)] = "half1"
    judge: Literal["cv", "dev"] = "cv"
    weighted: bool = False
    voters: tuple[VoterName, ...] = ()  # a fixed list, in place of any selection


class StackSpec(_Spec):
    kind: Literal["stack"]
    members: tuple[str, ...] = Field(default=("joined", "views"), min_length=1)  # kinds, or the recipe's models
    merge: bool = False  # adds linear members into one set of weights
    # These two apply where scores are normalised for strangers.
    weights: tuple[Annotated[float, Field(gt=0)], ...] = ()  # one for each of `members`, in place of fitted ones
    families: tuple[tuple[str, ...], ...] = ()  # related labels, which lend each other evidence

    @model_validator(mode="after")
    def _a_weight_each(self) -> "StackSpec":
        if self.weights and len(self.weights) != len(self.members):
            raise ValueError("weights: give one for each member")
        return self


class GatedSpec(_Spec):
    kind: Literal["gated"]
    tracks: tuple[Literal["essay", "transcript"], ...] = ("essay", "transcript")
    network: GatedSettings = GatedSettings()


Spec = PlainSpec | SingleSpec | VoteSpec | StackSpec | GatedSpec


def _tag(spec: Any) -> str:
    kind = spec.get("kind") if isinstance(spec, dict) else getattr(spec, "kind", None)
    return kind if kind in ("single", "vote", "stack", "gated") else "plain"


TaggedSpec = Annotated[
    Annotated[PlainSpec, Tag("plain")]
    | Annotated[SingleSpec, Tag("single")]
    | Annotated[VoteSpec, Tag("vote")]
    | Annotated[StackSpec, Tag("stack")]
    | Annotated[GatedSpec, Tag("gated")],
    Discriminator(_tag),
]


class Sources(_Strict):
    """How pooled corpora are used."""

    train_only: tuple[str, ...] = ()  # with these, the others are held out in turn, to normalise and calibrate
    others_train: tuple[str, ...] | None = None  # the kinds of member that learn from the others too; None is all
    centre: bool = False


Shares = Annotated[dict[SpaceName, Annotated[float, Field(gt=0)]], Field(min_length=1)]  # each space's weight


class Bayes(_Strict):
    spaces: Shares = {"token1.btc": 1, "token2.btc": 2, "token3.btc": 1, "rchar6.btc": 1}
    smoothing: float = Field(default=0.3, gt=0)
    traces: float = Field(default=0, ge=0)  # the texts that one trace counts as


class Chunks(_Strict):
    spaces: Shares = dict.fromkeys(("token1.btc", "token2.btc", "token3.btc", "rchar4.btc", "rchar6.btc"), 1)
    words: int = Field(default=50, ge=5)
    penalty: float = Field(default=1, ge=0.01)
    traces: bool = False  # a label's traces, strung together, make chunks too


class Recipe(_Strict):
    name: str = Field(pattern=r"^[\w. -]+$")
    models: dict[str, TaggedSpec] = Field(min_length=1)
    default: str | None = None

    spaces: tuple[SpaceName, ...] = Field(default=PAPER_SPACES, min_length=1)
    svm_spaces: tuple[SpaceName, ...] = Field(default=PAPER_SPACES, min_length=1)
    min_df: int = Field(default=2, ge=1)
    max_features: int = Field(default=0, ge=0)
    idf_offset: float = Field(default=1, ge=0, le=10)
    mask_names: bool = False
    cut: dict[Literal["text", "transcript"], Annotated[int, Field(ge=1)]] = {}
    encoder: str = "FacebookAI/roberta-base"

    sources: Sources = Sources()
    bayes: Bayes = Bayes()
    chunks: Chunks = Chunks()
    traces: str | None = None  # a table of `l1` and `fragment`, in place of the built-in model-written one
    prompt: str | None = None  # a file, in place of the built-in prompt of `llm`

    folds: int = Field(default=5, ge=2, le=20)
    cost: float = Field(default=10, gt=0)
    penalties: tuple[Annotated[float, Field(ge=0.01)], ...] = Field(default=(0.1,), min_length=1)
    gram_limit: int = Field(default=2000, ge=0)
    coverage: Literal["overall", "per_label"] = "overall"

    table: Literal["models", "paper", "languages"] = "models"
    card_folds: int = Field(default=0, ge=0)
    credits: str = ""

    @model_validator(mode="before")
    @classmethod
    def _kinds_from_names(cls, values: Any) -> Any:
        if isinstance(models := values.get("models"), dict):
            named = {name: {"kind": name, **s} if isinstance(s, dict) else s for name, s in models.items()}
            specs = [spec for spec in named.values() if isinstance(spec, dict)]
            if (
                specs
                and all(spec["kind"] == "llm" or "llm" in str(spec.get("members")) for spec in specs)
                and len(specs) == len(named)
            ):
                named = {
                    "joined": {"kind": "joined"},
                    **named,
                }  # something local has to be the default and the fallback
            return {**values, "models": named}
        return values

    @model_validator(mode="after")
    def _names_agree(self) -> "Recipe":
        if self.default is not None and self.default not in self.models:
            raise ValueError(f'default: "{self.default}" is not among the models ({", ".join(self.models)})')
        if PRODUCT in self.models:
            raise ValueError(f'models: the name "{PRODUCT}" is taken; it serves unpaired inputs by itself')
        if self.encoder not in REVISIONS or "roberta" not in self.encoder:
            raise ValueError("encoder: choose FacebookAI/roberta-base or FacebookAI/xlm-roberta-base")
        return self

    @property
    def judges_on_dev(self) -> bool:
        return any(isinstance(s, VoteSpec) and s.judge == "dev" and not s.voters for s in self.models.values())


def load_recipe(name_or_file: str, folder: Path = Path()) -> Recipe:
    path = _locate(name_or_file, folder)
    try:
        return Recipe.model_validate({**_read(path, ()), "name": path.stem})
    except ValidationError as error:
        problems = [
            f"{'.'.join(str(step) for step in e['loc'] if step != 'plain')}: ".lstrip(": ")
            + ("is not a setting" if e["type"] == "extra_forbidden" else e["msg"].removeprefix("Value error, "))
            for e in error.errors()
        ]
        raise FirstlangError(f"{path}: {'; '.join(problems)}") from error


def _read(path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
    """A key replaces that of the recipes which it `extends`; `models` are added, and one set to false dropped."""
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise FirstlangError(f"{path}: is not TOML in UTF-8: {error}") from error
    for key in ("prompt", "traces"):  # a file beside the recipe is found from any working folder
        if isinstance(values.get(key), str) and (beside := path.parent / values[key]).is_file():
            values[key] = str(beside)
    parents = values.pop("extends", [])
    layers = []
    for name in parents if isinstance(parents, list) else [parents]:
        if (parent := _locate(str(name), path.parent)) in (path, *extended_by):
            raise FirstlangError(f"{path}: extends itself")
        layers.append(_read(parent, (path, *extended_by)))
    merged = {key: value for layer in (*layers, values) for key, value in layer.items()}
    if isinstance(merged.get("models"), dict):
        models = {name: spec for layer in (*layers, values) for name, spec in layer.get("models", {}).items()}
        merged["models"] = {name: spec for name, spec in models.items() if spec is not False}
    return merged


def _locate(name_or_file: str, folder: Path) -> Path:
    for path in (FOLDER / f"{name_or_file}.toml", folder / name_or_file):
        if path.is_file():
            return path.resolve()
    names = ", ".join(sorted(path.stem for path in FOLDER.glob("*.toml")))
    raise FirstlangError(f'there is no recipe "{name_or_file}"; name a TOML file, or one of {names}')
