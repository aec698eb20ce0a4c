"""The training loop."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from firstlang.models import pretrained
from firstlang.models.members.gated.batching import Sentences, make_batch
from firstlang.models.members.gated.inference import score_texts
from firstlang.models.members.gated.member import GatedMember
from firstlang.models.members.gated.network import GatedNetwork
from firstlang.models.members.gated.preparation import Prepared, prepare
from firstlang.models.members.gated.settings import GatedSettings
from firstlang.training.members.gated.word_vectors import initial_vectors
from firstlang.training.progress import task

BATCHES_IN_A_BUCKET = 8
MAX_WORDS = 50_000


@dataclass(frozen=True)
class Texts:
    texts: Sequence[str]
    targets: np.ndarray


def fit_gated(
    input: str, train: Texts, held_out: Texts, log_prior: np.ndarray, settings: GatedSettings, seed: int
) -> GatedMember:
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    documents = [prepare(text, settings) for text in train.texts]
    validation = [prepare(text, settings) for text in held_out.texts]
    counts = Counter(token.lower() for document in documents for token in document.tokens)
    words = [word for word, count in counts.most_common(MAX_WORDS) if count >= settings.min_count]
    vocabulary = {word: row for row, word in enumerate(words, start=1)}

    device = pretrained.device()
    vectors = initial_vectors(words, settings.word_vectors, rng)
    network = GatedNetwork(settings, len(vectors), vectors.shape[1], len(log_prior))
    network.embedding.weight = torch.nn.Parameter(torch.from_numpy(vectors))
    network.to(device)
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(settings.averaging))
    result: GatedNetwork = averaged.module.eval()  # type: ignore[assignment]
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
    offsets = log_prior * settings.balance
    offset_tensor = torch.tensor(offsets, dtype=torch.float32, device=device)

    best_loss, best_epoch, weights = np.inf, 0, _as_arrays(result)
    with task(f"gated network on {input}s", settings.epochs) as advance:
        for epoch in range(settings.epochs):
            losses = []
            for examples, targets in _batches(documents, train.targets, settings, rng):
                scores = network(make_batch(examples, vocabulary, device)) + offset_tensor
                loss = torch.nn.functional.cross_entropy(scores, torch.tensor(targets, device=device))
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                averaged.update_parameters(network)
                losses.append(loss.item())
            held_loss = _loss_at_best_temperature(score_texts(result, vocabulary, validation), offsets, held_out)
            advance(f"training loss {np.mean(losses or [0]):.3f}, validation loss {held_loss:.3f}")
            if held_loss < best_loss or not settings.patience:
                best_loss, best_epoch, weights = held_loss, epoch, _as_arrays(result)
            elif epoch - best_epoch >= settings.patience:
                break
    return GatedMember(input, settings, np.frombuffer("\n".join(words).encode(), np.uint8), weights)


def _batches(
    documents: Sequence[Prepared], targets: np.ndarray, settings: GatedSettings, rng: np.random.Generator
) -> Iterator[tuple[list[Sentences], list[int]]]:
    """One epoch, with examples of a like length in a batch so that little of it is padding."""
    examples: list[tuple[Sentences, int]] = []
    for document, target in zip(documents, targets.tolist(), strict=True):
        tokens, size = document.tokens, settings.window
        if tokens and size:
            starts = rng.integers(0, max(len(tokens) - size, 0) + 1, -(-len(tokens) // size))
            examples += [([tokens[start : start + size]], target) for start in starts]
        elif tokens:
            examples.append((document.sentences, target))
    order = rng.permutation(len(examples)).tolist()
    bucket = settings.batch * BATCHES_IN_A_BUCKET
    batches = []
    for start in range(0, len(order), bucket):
        alike = sorted(order[start : start + bucket], key=lambda i: sum(map(len, examples[i][0])))
        batches += [alike[i : i + settings.batch] for i in range(0, len(alike), settings.batch)]
    for chosen in rng.permutation(len(batches)):
        yield [examples[i][0] for i in batches[chosen]], [examples[i][1] for i in batches[chosen]]


def _loss_at_best_temperature(scores: np.ndarray, offsets: np.ndarray, held_out: Texts) -> float:
    """The served model is tempered, so overconfidence alone is no reason to stop."""
    rows = np.arange(len(scores))

    def loss(scale: float) -> float:
        return float(-log_softmax(scale * scores + offsets, axis=1)[rows, held_out.targets].mean())

    return float(minimize_scalar(loss, bounds=(0.01, 20), method="bounded").fun)


def _as_arrays(network: GatedNetwork) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy().astype(np.float16) for name, tensor in network.state_dict().items()}
