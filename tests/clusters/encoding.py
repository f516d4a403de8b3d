"""As `tests.clusters.hosts`, but the host is cut off while it encodes.

python -m tests.clusters.encoding NEW_FOLDER
"""

import functools

from tests.clusters.hosts import OUT, cut_off_and_finish, start_job
from tests.clusters.sandbox import check_against_an_undisturbed_run, enter, until
from tests.parsers.encoders.support import make_encoder

STUDY = """name = "check"
[treebanks.toy]
generated = { sentences = 4000, authors = 40 }
[grid]
train_on = "female"
architecture = "biaffine"
encoder = "encoder"
seed = [1, 2]
[parsers.biaffine]
hidden_dim = 16
epochs = 1
dev_sample = 20
"""


def main():
    folder = enter("tests.clusters.encoding")
    (folder / "study.toml").write_text(STUDY)
    make_encoder(folder / "encoder")
    job, doomed = start_job(folder)
    # A worker loads torch only once it has been given sentences.
    is_encoding = functools.partial(doomed.runs, "_Worker.encode", "libtorch")
    until("the host has sentences to encode", is_encoding, lambda: job.poll() is None)
    cut_off_and_finish(job, folder)
    check_against_an_undisturbed_run(OUT, folder, must_resume=False)


if __name__ == "__main__":
    main()
