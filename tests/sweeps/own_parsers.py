"""A fake command and a fake class, each attaching every word to a neighbour."""

SCRIPT = r"""
import json, os, pathlib, sys

step, kind, model, *rest = sys.argv[1:]
model = pathlib.Path(model)
if seen := os.environ.get("SEEN"):
    text = sys.stdin.read()
    with open(seen, "a") as file:
        print(json.dumps({"step": step, "arguments": rest, "input": text}), file=file)
else:
    text = sys.stdin.read()
print(f"{step} has begun", file=sys.stderr)
fault = os.environ.get("FAULT", "")
if fault == f"{step} fails":
    sys.exit("out of coffee")
if step == "train":
    if fault != "no model":
        (model / "deep").mkdir()
        (model / "deep" / "side").write_text(rest[1])
        (model / "draft").write_text("")
    sys.exit()

side = (model / "deep" / "side").read_text()
trees = []
for block in text.rstrip("\n").split("\n" if "\t" not in text else "\n\n"):
    if kind == "constituency":
        words = [row.split("\t")[0] for row in block.split("\n")] if "\t" in text else block.split()
        trees.append("( (S " + " ".join(f"(N {word})" for word in words) + "))\n")
        continue
    rows = [row.split("\t") for row in block.split("\n")]
    for place, row in enumerate(rows, 1):
        head = place - 1 if side == "left" else (place + 1) % (len(rows) + 1)
        row[6:8] = str(head), "dep" if head else "root"
    if not trees and fault == "other word":
        rows[0][1] = "zzz"
    if not trees and fault == "cycle":
        rows[0][6] = "1"
    trees.append("".join("\t".join(row) + "\n" for row in rows) + "\n")
faults = {
    "short": [*trees[:-1], "\n"],
    "silent": [],
    "echo": [text],
    "one unparsed": ["(())\n", *trees[1:]],
    "all unparsed": ["(())\n"] * len(trees),
}
sys.stdout.write("".join(faults.get(fault, trees)))
"""

CLASS = """
import dataclasses, os, pathlib, typing

if mark := os.environ.get("IMPORTED"):
    pathlib.Path(mark).touch()


class Chain:
    kind = "dependency"

    @dataclasses.dataclass(frozen=True)
    class Settings:
        seed: int = 1
        side: typing.Literal["left", "right"] = "left"

    @dataclasses.dataclass(frozen=True)
    class Decoding:
        label: str = "dep"

    def __init__(self, settings, place):
        self.settings, self.place = settings, place

    def train(self, training):
        os.write(2, b"from compiled code\\n")
        if os.environ.get("FAULT") == "exit":
            raise SystemExit(3)
        (self.place.model / "side").write_text(self.settings.side)
        training.report(1, {"dev_las": 12})
        return {"sentences": len(training.train)}

    def parse(self, sentences, decoding):
        left = (self.place.model / "side").read_text() == "left"
        for s in sentences:
            assert not (s.heads or s.relations or s.source or s.file or s.attributes or s.group)
            heads = range(len(s)) if left else [*range(2, len(s) + 1), 0]
            yield dataclasses.replace(s, heads=heads, relations=[decoding.label] * len(s))
"""

STUDY = """name = "own"

[treebanks.toy]
generated = { sentences = 300, authors = 40 }

[architectures.chain]
kind = "dependency"
files = { script = "fake.py" }
settings = { side = "left" }
train = "{python} -S {script} train dependency {model} {seed} {side}"
parse = ["{python}", "-S", "{script}", "parse", "dependency", "{model}", "{side}"]

[architectures.flat]
kind = "constituency"
files = { script = "fake.py" }
train = "{python} -S {script} train constituency {model} {seed} none"
parse = "{python} -S {script} parse constituency {model}"

[architectures.classy]
python_class = "classy.py:Chain"

[grid]
architecture = "chain"
train_on = "generic"
seed = 1

[evaluation]
test_on = "generic"
"""


def write_parsers(folder):
    folder.mkdir(exist_ok=True)
    (folder / "fake.py").write_text(SCRIPT)
    (folder / "classy.py").write_text(CLASS)
    return folder
