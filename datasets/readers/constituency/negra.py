"""NEGRA export, formats 3 and 4 (which adds a lemma column)."""

import re
from collections.abc import Iterable, Iterator

from ...sentence import Sentence, Tally
from .builder import TreeBuilder, TreeError
from .graphs import Graph, graph_sentence

_COMMENT = re.compile(r"(?:^|[ \t])%%.*")
_PHRASE = re.compile(r"#([5-9][0-9]{2}|[1-9][0-9]{3,})")
_UNCLOSED = ("the sentence that begins here has no #EOS line", "Add it.")


def read_negra(lines: Iterable[str], builder: TreeBuilder) -> Iterator[Sentence]:
    graph: Graph | None = None
    in_table = False
    for number, line in enumerate(lines, 1):
        line = _COMMENT.sub("", line).strip(" \t\r")
        if not line.strip():
            continue
        keyword, *fields = line.split()
        try:
            if graph is None:
                if keyword == "#BOS" and fields:
                    graph = Graph(number, {"sent_id": fields[0]})
                    if len(fields) > 3:  # id, editor, date, origin
                        graph.attributes["document"] = fields[3]
                elif keyword in ("#BOT", "#EOT"):
                    in_table = keyword == "#BOT"
                elif not in_table and keyword != "#FORMAT":
                    cause = f"'{line[:60]}' stands outside any sentence"
                    raise TreeError(cause, "Begin each sentence with #BOS and its id.")
            elif keyword == "#BOS":
                raise TreeError(*_UNCLOSED).at(builder.file, graph.line)
            elif keyword == "#EOS":
                if (sentence := graph_sentence(graph, builder)) is not None:
                    yield sentence
                graph = None
            else:
                _add_row(graph, line, builder.tally)
        except TreeError as error:
            raise error.at(builder.file, number) from None
    if graph is not None:
        raise TreeError(*_UNCLOSED).at(builder.file, graph.line)


def _add_row(graph: Graph, line: str, tally: Tally) -> None:
    columns = [column for part in line.split("\t") if (column := part.strip(" "))]
    if len(columns) < 5 or " " in columns[-1]:  # not parted by tabs alone
        columns = re.split(r"[ \t]+", line)
    found = len(columns)
    if found % 2 == 0:  # secondary edges come in pairs, so an even count means a lemma
        del columns[1:2]
    if found < 5 or not re.fullmatch("[0-9]+", columns[4]):
        cause = f"the row has {found} columns, and no parent number in its place"
        raise TreeError(cause, "Give word, lemma (optional), tag, morphology, edge and parent.")
    word, label, _, function, parent, *secondary = columns
    if phrase := _PHRASE.fullmatch(word):
        name = phrase[1]
        graph.add(name, label)
    else:
        name = f"token {len(graph.vertices)}"
        graph.add(name, label, word)
    if parent != "0":
        graph.edges.append((parent, name, function))
    if secondary:
        tally["secondary edges ignored"] += len(secondary) // 2
