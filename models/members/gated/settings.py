"""The network's settings. The defaults are the paper's."""

from pydantic import BaseModel, ConfigDict, Field


class GatedSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    word_vectors: str = "minilm"  # "minilm", "random", or the path of a GloVe or word2vec text file
    min_count: int = Field(default=1, ge=1)
    lemmatise: bool = True
    max_sentences: int = Field(default=20, ge=1)
    max_words: int = Field(default=300, ge=1)
    window: int = Field(default=0, ge=0)  # tokens; 0 reads the document whole, as sentences

    units: int = Field(default=100, ge=1)
    filters: int = Field(default=100, ge=1)
    word_gate: bool = False
    dropout: float = Field(default=0.0, ge=0, lt=1)
    word_dropout: float = Field(default=0.0, ge=0, lt=1)

    epochs: int = Field(default=15, ge=1)
    batch: int = Field(default=10, ge=1)
    learning_rate: float = Field(default=0.001, gt=0)
    patience: int = Field(default=0, ge=0)  # epochs without a better held-out loss; 0 never stops early
    averaging: float = Field(default=0.0, ge=0, lt=1)  # decay of a running mean of the weights
    balance: bool = False  # learn the evidence alone, and add the label priors afterwards

    @property
    def max_tokens(self) -> int:
        return self.max_sentences * self.max_words
