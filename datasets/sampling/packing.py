"""Prepared sentences as bytes, the form in which the store holds them."""

import json
from collections.abc import Sequence

import numpy as np

from ..readers.blinding import with_whole_conllu
from ..readers.vectors import WordVectors
from ..sentence import Bracket, Sentence, TreeKind

_FIELDS: dict[TreeKind, tuple[str, ...]] = {
    "dependency": ("words", "tags", "xpos", "heads", "relations", "group"),
    "constituency": ("words", "tags", "brackets", "group"),
}


def pack(
    sentences: Sequence[Sentence], kind: TreeKind, *, origins: bool = False, lines: bool = False
) -> bytes:
    """One JSON object a line. Without `origins`, only what training can depend on.

    `lines` adds each sentence's whole CoNLL-U, for a parser that reads it.
    """
    fields = _FIELDS[kind] + (("author", "document") if origins else ())
    if lines:
        sentences, fields = list(map(with_whole_conllu, sentences)), (*fields, "source", "columns")
    rows = ({name: getattr(sentence, name) for name in fields} for sentence in sentences)
    texts = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    return "".join(texts).encode()


def unpack(content: bytes) -> list[Sentence]:
    sentences = []
    for line in content.splitlines():
        row = json.loads(line)
        if row.get("brackets") is not None:
            row["brackets"] = [Bracket(*bracket) for bracket in row["brackets"]]
        for name, value in row.items():
            if isinstance(value, list):
                row[name] = tuple(value)
        sentences.append(Sentence(**row))
    return sentences


def pack_ids(sentences: Sequence[Sentence]) -> bytes:
    """A JSON list of each `sent_id`, or else line; after the file's name, where ids repeat."""
    ids = [s.attributes.get("sent_id") or f"line-{s.line}" for s in sentences]
    files = [s.attributes.get("file", "") for s in sentences]
    if len({*files}) > 1 and (len({*ids}) < len(ids) or any(map(str.isdecimal, ids))):
        ids = [f"{file}:{name}" for file, name in zip(files, ids, strict=True)]
    return json.dumps(ids, ensure_ascii=False).encode()


def pack_vectors(vectors: WordVectors) -> bytes:
    """A JSON line with the words and the width, then the matrix as little-endian float32."""
    header = json.dumps([vectors.words, vectors.matrix.shape[1]])
    return header.encode() + b"\n" + vectors.matrix.astype("<f4").tobytes()


def unpack_vectors(content: bytes) -> WordVectors:
    header, _, body = content.partition(b"\n")
    words, width = json.loads(header)
    matrix = np.frombuffer(body, "<f4").astype(np.float32).reshape(len(words), width)
    return WordVectors(tuple(words), matrix)
