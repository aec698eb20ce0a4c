"""The gated LSTM-CNN, under the paper's names. Padding never changes a result."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from firstlang.models.members.gated.batching import UNKNOWN, Batch
from firstlang.models.members.gated.settings import GatedSettings

WIDTHS = (2, 3, 5)
CHARACTER_DIMENSION = 24


class BiLSTM(nn.Module):
    """`Wf hf + Wr hr + b`, of the final states of a forward and a reverse LSTM."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        # Two plain LSTMs over right-padded rows are several times faster on a CPU than one packed pair.
        self.forwards = nn.LSTM(inputs, units, batch_first=True)
        self.reverse = nn.LSTM(inputs, units, batch_first=True)
        self.Wf = nn.Linear(units, units)
        self.Wr = nn.Linear(units, units, bias=False)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        rows = torch.arange(len(x), device=x.device)
        mirrored = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)).clamp(min=0)
        hf = self.forwards(x)[0][rows, lengths - 1]
        hr = self.reverse(x[rows[:, None], mirrored])[0][rows, lengths - 1]
        return self.Wf(hf) + self.Wr(hr)


class Convolutions(nn.Module):
    """Widths 2, 3 and 5, the maximum over time, joined, then a dense layer."""

    def __init__(self, inputs: int, filters: int, outputs: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(inputs, filters, width) for width in WIDTHS)
        self.dense = nn.Linear(len(WIDTHS) * filters, outputs)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        x = functional.pad(x, (0, 0, 0, max(max(WIDTHS) - x.shape[1], 0)))
        time = torch.arange(x.shape[1], device=x.device)
        x = (x * (time < lengths[:, None])[:, :, None]).transpose(1, 2)
        maxima = []
        for width, convolve in zip(WIDTHS, self.filters, strict=True):
            responses = convolve(x)
            # A row shorter than the filter has one position, filled up with zeros.
            inside = time[: responses.shape[2]] <= (lengths[:, None] - width).clamp(min=0)
            maxima.append((responses * inside[:, None]).max(dim=2).values.relu())
        return self.dense(torch.cat(maxima, dim=1))


class Gate(nn.Module):
    """`g = sigmoid(v . x_word + b)`, one number; `x = (1 - g) x_word + g x_char`."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.v = nn.Linear(size, 1)

    def forward(self, x_word: Tensor, x_char: Tensor) -> Tensor:
        g = torch.sigmoid(self.v(x_word))
        return (1 - g) * x_word + g * x_char


class GatedNetwork(nn.Module):
    def __init__(self, settings: GatedSettings, words: int, dimension: int, labels: int) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = nn.Embedding(words, dimension)
        if settings.word_gate:
            self.characters = nn.Embedding(256, CHARACTER_DIMENSION)
            self.spelling = Convolutions(CHARACTER_DIMENSION, settings.filters, dimension)
            self.word_gate = Gate(dimension)
        self.word_lstm = BiLSTM(dimension, settings.units)
        if not settings.window:  # a window is a single sentence
            self.sentence_lstm = BiLSTM(settings.units, settings.units)
        self.convolutions = Convolutions(dimension, settings.filters, settings.units)
        self.gate = Gate(settings.units)
        self.dropout = nn.Dropout(settings.dropout)
        self.softmax_layer = nn.Linear(settings.units, labels)

    def forward(self, batch: Batch) -> Tensor:
        """The softmax layer's inputs, (documents, labels)."""
        types = self.dropout(self._embed(batch))
        x_word = self.word_lstm(types[batch.sentences.indices], batch.sentences.lengths)
        if not self.settings.window:
            x_word = self.sentence_lstm(x_word[batch.documents.indices], batch.documents.lengths)
        x_char = self.convolutions(types[batch.running_text.indices], batch.running_text.lengths)
        return self.softmax_layer(self.dropout(self.gate(x_word, x_char)))

    def _embed(self, batch: Batch) -> Tensor:
        words = batch.words
        if self.training and self.settings.word_dropout:
            dropped = torch.rand(len(words), device=words.device) < self.settings.word_dropout
            words = words.masked_fill(dropped, UNKNOWN)
        vectors = self.embedding(words)
        if not self.settings.word_gate:
            return vectors
        spelled = self.spelling(self.characters(batch.spellings.indices), batch.spellings.lengths)
        return self.word_gate(vectors, spelled)
