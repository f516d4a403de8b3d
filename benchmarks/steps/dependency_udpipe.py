"""UDPipe 1's side of `dependency.py`: its default network with the static oracle and gold tags."""

import resource
import tempfile
import time
from pathlib import Path

from ufal import udpipe

from parsesweep.datasets.readers.conll import conll_sentences, format_conll, read_conll
from parsesweep.stats.scoring.attachment import attachment_scores

ITERATIONS = 1


def measure_udpipe(data: Path) -> dict[str, float]:
    startup = time.process_time()
    train, test = (list(read_conll(data / f"{part}.conllu")) for part in ("train", "test"))
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("".join(map(format_conll, train)))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = f"iterations={ITERATIONS};transition_oracle=static;structured_interval=0"
    began = time.process_time()
    content = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", "none", options
    )
    training = time.process_time() - began
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model")).write_bytes(content)
        model = udpipe.Model.load(str(path))
    pipeline = udpipe.Pipeline(model, "conllu", "none", "", "conllu")
    text = "".join(format_conll(sentence.without_tree()) for sentence in test)
    began = time.process_time()
    parsed = pipeline.process(text)
    parsing = time.process_time() - began
    return {
        "startup": startup,
        "training": training,
        "train_rate": ITERATIONS * sum(map(len, train)) / training,
        "parse_rate": sum(map(len, test)) / parsing,
        "peak": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "test_las": attachment_scores(test, conll_sentences(parsed.split("\n"), "udpipe"))["las"],
    }
