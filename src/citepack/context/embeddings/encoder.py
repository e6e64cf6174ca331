"""Computes word embeddings with a BERT sentence model, run on NumPy.

A word is a few tokens, so this is fast enough without a tensor library, and it reads the model's
own weights rather than a converted copy.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, cast

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer, Truncation

from citepack.context.embeddings.model_files import CONFIG, FILES, TOKENIZER, WEIGHTS, unusable

Vectors = NDArray[np.float32]
"""One in each row."""

_MAX_TOKENS = 16
_BATCH = 128
_TOKEN_TABLE = "embeddings.word_embeddings.weight"


class _Config(msgspec.Struct, frozen=True):
    model_type: Literal["bert"]
    hidden_act: Literal["gelu"]
    hidden_size: int
    num_attention_heads: int
    num_hidden_layers: int
    layer_norm_eps: float


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def load_encoder(folder: Path) -> "Encoder":
    """Load the model. That takes a second, so it is cached until its files change."""
    stats = ((folder / name).stat() for name in FILES)
    return _load_cached(folder, " ".join(f"{stat.st_size}:{stat.st_mtime_ns}" for stat in stats))


@lru_cache(maxsize=1)
def _load_cached(folder: Path, stamp: str) -> "Encoder":
    try:
        encoder = Encoder(folder, stamp)
        encoder.encode(["word"])  # fails if the three files don't belong together
    except KeyError as error:
        raise unusable(folder, f"{WEIGHTS} has no {error}") from error
    except (ValueError, TypeError, msgspec.MsgspecError, SafetensorError) as error:
        raise unusable(folder, f"it isn't a readable BERT sentence model ({error})") from error
    return encoder


class Encoder:
    def __init__(self, folder: Path, stamp: str) -> None:
        self.identity = f"{folder} {stamp}"
        self._config = msgspec.json.decode((folder / CONFIG).read_bytes(), type=_Config)
        self.width = self._config.hidden_size
        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._file = cast(Any, safe_open(folder / WEIGHTS, framework="numpy"))  # it has no types
        # The table of tokens is most of the file, and few of its rows are ever needed.
        names = set(self._file.keys()) - {_TOKEN_TABLE}
        self._weights: dict[str, Vectors] = {name: self._file.get_tensor(name) for name in names}

    def encode(self, words: Sequence[str]) -> Vectors:
        """A vector of length 1 for each word."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch(list(words))]
        by_length: dict[int, list[int]] = {}  # so that no batch needs padding
        for row, ids in enumerate(tokens):
            by_length.setdefault(len(ids), []).append(row)
        vectors = np.zeros((len(words), self.width), np.float32)
        # On a busy machine, threads that wait for each other make small products far slower.
        with threadpool_limits(1, "blas"):
            for rows in by_length.values():
                for start in range(0, len(rows), _BATCH):
                    batch = rows[start : start + _BATCH]
                    vectors[batch] = self._run([tokens[row] for row in batch])
        return unit(vectors)

    def _run(self, batch: list[list[int]]) -> Vectors:
        table = self._file.get_slice(_TOKEN_TABLE)
        states = np.array([[table[token] for token in ids] for ids in batch], np.float32)
        states += self._weights["embeddings.position_embeddings.weight"][: len(batch[0])]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalised(states, "embeddings")
        for number in range(self._config.num_hidden_layers):
            layer = f"encoder.layer.{number}"
            attended = self._attention(states, f"{layer}.attention.self")
            states = self._added(states, attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._added(states, widened, f"{layer}.output")
        pooled: Vectors = states.mean(axis=1)
        return pooled

    def _attention(self, states: Vectors, name: str) -> Vectors:
        by_head = (*states.shape[:2], self._config.num_attention_heads, -1)
        query, key, value = (
            self._linear(states, f"{name}.{part}").reshape(by_head).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / math.sqrt(key.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vectors = shares / shares.sum(axis=-1, keepdims=True) @ value
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _added(self, states: Vectors, update: Vectors, name: str) -> Vectors:
        return self._normalised(states + self._linear(update, f"{name}.dense"), name)

    def _linear(self, states: Vectors, name: str) -> Vectors:
        flat = states.reshape(-1, states.shape[-1])  # one large product beats many small ones
        result = flat @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result.reshape(*states.shape[:-1], -1)

    def _normalised(self, states: Vectors, name: str) -> Vectors:
        spread = np.sqrt(states.var(axis=-1, keepdims=True) + self._config.layer_norm_eps)
        scaled: Vectors = (states - states.mean(axis=-1, keepdims=True)) / spread
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * gain + bias


def _gelu(values: Vectors) -> Vectors:
    """Compute GELU by the usual approximation, since NumPy has no `erf`."""
    inner = math.sqrt(2 / math.pi) * values * (1 + 0.044715 * values * values)
    result: Vectors = values / 2 * (1 + np.tanh(inner))
    return result
