"""Likeness of meaning, from a small sentence model run on this machine. It needs the `semantic` extra."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..domain.errors import BadInput
from ..domain.fingerprints import digest
from ..domain.settings import Settings

_NEEDS = ("onnxruntime", "tokenizers", "huggingface_hub", "numpy")
_FILES = ("tokenizer.json", "onnx/model.onnx")
_BATCH, _MOST_TOKENS = 32, 256


class Embedder:
    def __init__(self, name: str, tokenizer: str, weights: str) -> None:
        import onnxruntime  # pyright: ignore[reportMissingImports]
        from tokenizers import Padding, Tokenizer, Truncation  # pyright: ignore[reportMissingImports]

        settings = Tokenizer.from_file(tokenizer)
        settings.truncation = Truncation(max_length=_MOST_TOKENS)
        settings.padding = Padding()
        self._name, self._tokenizer = name, settings.compile()
        self._model = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        self._vectors: dict[str, bytes] = {}

    def similarities(self, query: str, texts: Sequence[str], store: Path | None = None) -> list[float]:
        """Return each text's cosine with the query. With a `store`, vectors are kept there between runs."""
        vectors = self._matrix([query, *texts], store)
        return (vectors[1:] @ vectors[0]).tolist()

    def nearest(
        self, queries: Sequence[str], texts: Sequence[str], count: int, store: Path | None = None
    ) -> list[list[tuple[int, float]]]:
        """For each query, return the indexes of the texts that are most like it, with their cosines."""
        if not queries or not texts:
            return []
        cosines = self._matrix(queries, None) @ self._matrix(texts, store).T
        return [[(int(index), float(row[index])) for index in (-row).argsort()[:count]] for row in cosines]

    def _matrix(self, texts: Sequence[str], store: Path | None) -> Any:
        import numpy  # pyright: ignore[reportMissingImports]

        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            if store:
                # The store is a cache, which may be damaged or deleted at any moment.
                with suppress(sqlite3.DatabaseError):
                    self._through(store, new)
            self._embed(new)
        vectors = numpy.frombuffer(b"".join(self._vectors[text] for text in texts), numpy.float32)
        return vectors.reshape(len(texts), -1)

    def _through(self, store: Path, texts: list[str]) -> None:
        store.parent.mkdir(parents=True, exist_ok=True)
        keys = {text: digest(self._name, text) for text in texts}
        with closing(sqlite3.connect(store, timeout=30)) as db, db:
            db.execute("create table if not exists vectors (key text primary key, vector blob)")
            for text, key in keys.items():
                if row := db.execute("select vector from vectors where key = ?", (key,)).fetchone():
                    self._vectors[text] = row[0]
            rows = [(keys[text], self._vectors[text]) for text in self._embed(texts)]
            db.executemany("insert or replace into vectors values (?, ?)", rows)

    def _embed(self, texts: list[str]) -> list[str]:
        """Work out the vectors that are not known yet, and return their texts."""
        import numpy  # pyright: ignore[reportMissingImports]

        new = sorted((text for text in texts if text not in self._vectors), key=len)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            encoded = self._tokenizer.encode_batch(batch)
            fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
            inputs = {k: numpy.array([getattr(e, v) for e in encoded], numpy.int64) for k, v in fields.items()}
            outputs: Any = self._model.run(None, {node.name: inputs[node.name] for node in self._model.get_inputs()})
            pooled = (outputs[0] * inputs["attention_mask"][..., None]).sum(axis=1)
            pooled = (pooled / numpy.linalg.norm(pooled, axis=1, keepdims=True)).astype(numpy.float32)
            self._vectors.update(zip(batch, (vector.tobytes() for vector in pooled), strict=True))
        return new


@cache
def embedder(model: str = Settings.embedding_model) -> Embedder | None:
    """Return the model, given as a folder or a name on Hugging Face, or None without the extra.

    The first use downloads it, so call this only when the `semantic` setting is on.
    """
    if not all(map(find_spec, _NEEDS)):
        return None
    try:
        return Embedder(model, *(_fetched(model, name) for name in _FILES))
    except Exception as error:  # The tokenizer and the runtime raise nothing more specific.
        raise BadInput(
            f"The embedding model {model} could not be loaded ({type(error).__name__}). It needs {' and '.join(_FILES)}"
            ", which are downloaded once. Connect and try again, set embedding_model to a folder, or turn semantic off."
        ) from error


def _fetched(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # pyright: ignore[reportMissingImports]

    if (folder := Path(model).expanduser()).is_dir():
        return str(folder / name)
    kept = try_to_load_from_cache(model, name)
    return kept if isinstance(kept, str) else hf_hub_download(model, name)
