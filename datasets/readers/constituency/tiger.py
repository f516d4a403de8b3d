"""TIGER-XML, read as a stream. Nothing outside the file is ever opened or expanded."""

from collections.abc import Iterable, Iterator
from xml.parsers import expat

from ....infra.errors import InputError
from ...sentence import Sentence
from .builder import TreeBuilder, TreeError
from .graphs import Graph, graph_sentence

_NO_ENTITIES = (
    "XML that declares entities or names an external DTD is refused",
    "Remove the DOCTYPE declaration and write the characters out.",
)


class _Handler:
    def __init__(self, builder: TreeBuilder) -> None:
        self.tally = builder.tally
        self.parser = expat.ParserCreate("utf-8")
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.StartDoctypeDeclHandler = self.doctype
        self.skipped_lines = 0
        self.finished: list[Graph] = []
        self.graph: Graph | None = None
        self.top: str | None = None
        self.phrase: str | None = None
        self.documents: list[str] = []

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber + self.skipped_lines

    def doctype(self, name: str, system: str | None, public: str | None, subset: int) -> None:
        if system or public or subset:
            raise TreeError(*_NO_ENTITIES)

    def start(self, element: str, attributes: dict[str, str]) -> None:
        if element == "subcorpus":
            if "external" in attributes:
                cause = "the corpus links to an external subcorpus"
                raise TreeError(cause, "List the subcorpus files themselves.")
            self.documents.append(attributes.get("name", ""))
        elif element == "s":
            if self.graph is not None:
                raise TreeError("one <s> stands inside another", "Close the first.")
            known = {key: value for key, value in attributes.items() if "xmlns" not in key}
            if "id" in known:
                known["sent_id"] = known.pop("id")
            if self.documents and self.documents[-1]:
                known["document"] = self.documents[-1]
            self.graph = Graph(self.line, known)
        elif self.graph is not None:
            try:
                self.start_in_sentence(self.graph, element, attributes)
            except KeyError as missing:
                cause = f"<{element}> has no attribute {missing}"
                raise TreeError(cause, "Check that this is TIGER-XML.") from None

    def start_in_sentence(self, graph: Graph, element: str, attributes: dict[str, str]) -> None:
        if element == "t":
            graph.add(attributes["id"], attributes["pos"], attributes["word"])
        elif element == "nt":
            self.phrase = attributes["id"]
            graph.add(self.phrase, attributes["cat"])
        elif element == "edge":
            if self.phrase is None:
                raise TreeError("an <edge> stands outside any <nt>", "Move it into its parent.")
            graph.edges.append((self.phrase, attributes["idref"], attributes.get("label", "")))
        elif element == "secedge":
            self.tally["secondary edges ignored"] += 1
        elif element == "graph":
            self.top = attributes.get("root")

    def end(self, element: str) -> None:
        if element == "nt":
            self.phrase = None
        elif element == "subcorpus":
            self.documents.pop()
        elif element == "s" and self.graph is not None:
            top = self.graph.vertices.get(self.top or "")
            if top is not None and top.word is not None:
                self.tally["trees with a token as their root"] += 1
            self.finished.append(self.graph)
            self.graph = self.top = self.phrase = None

    def feed(self, text: str, last: bool, file: str | None) -> list[Graph]:
        try:
            self.parser.Parse(text, last)
        except TreeError as error:
            raise error.at(file, self.line) from None
        except expat.ExpatError as error:
            cause = f"not well-formed XML ({expat.ErrorString(error.code)})"
            line = error.lineno + self.skipped_lines
            raise InputError(cause, "Mend the file or export it again.", file, line) from None
        finished, self.finished = self.finished, []
        return finished


def read_tiger(lines: Iterable[str], builder: TreeBuilder) -> Iterator[Sentence]:
    for graph in _graphs(lines, builder):
        if (sentence := graph_sentence(graph, builder)) is not None:
            yield sentence


def _graphs(lines: Iterable[str], builder: TreeBuilder) -> Iterator[Graph]:
    handler = _Handler(builder)
    started = False
    for line in lines:
        if not started:  # XML allows nothing before its declaration
            line = line.lstrip()
            started = bool(line)
        if started:
            yield from handler.feed(line + "\n", False, builder.file)
        else:
            handler.skipped_lines += 1
    yield from handler.feed("", True, builder.file)
