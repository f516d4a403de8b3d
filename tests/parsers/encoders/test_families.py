import numpy as np
import pytest
import torch
import transformers

from parsesweep.infra.digests import digest_json
from parsesweep.infra.errors import InputError
from parsesweep.infra.settings import build
from parsesweep.parsers.encoders.pretrained.source import digests_of, identify
from parsesweep.parsers.encoders.pretrained.transformer import Transformer
from parsesweep.parsers.hardware import Hardware
from parsesweep.parsers.registry import ARCHITECTURES
from tests.parsers.encoders.families import WORDS, make_family
from tests.parsers.encoders.support import bare, to_learn, train

pytestmark = pytest.mark.slow

ALWAYS_READ_RIGHT = ["roberta", "xlm-r", "deberta", "phobert", "t5", "bart", "longformer"]
NEED_A_SPACE = ["modernbert", "llama", "gemma", "byt5", "canine", "xlnet"]
AS_A_GPU = Hardware(torch.device("cpu"), 1, kernels=False)


@pytest.mark.parametrize("family", ALWAYS_READ_RIGHT + NEED_A_SPACE)
def test_the_encoder_reads_the_pieces_of_the_natural_text(family, tmp_path):
    model = make_family(family, tmp_path)
    identity = identify(str(tmp_path), 3)
    ours = Transformer(tmp_path, 3, AS_A_GPU, identity.spaced)
    text = " " * (family not in ("xlm-r", "deberta", "phobert", "xlnet", "t5")) + " ".join(WORDS)
    if family == "canine":  # its tokeniser takes seconds to load, and gives code points
        natural = [0xE000, *map(ord, text), 0xE001]
    else:
        natural = transformers.AutoTokenizer.from_pretrained(tmp_path)(text)["input_ids"]
    (window,), sizes = ours.subwords.windows([WORDS])
    assert window.ids == natural

    whole = model.get_encoder() if family in ("bart", "byt5") else model
    with torch.no_grad():
        states = whole(input_ids=torch.tensor([natural])).last_hidden_state[0, window.kept]
    expected = [part.mean(0).numpy() for part in states.split(sizes)]
    np.testing.assert_allclose(ours.encode([WORDS]), expected, atol=5e-3)
    # A GPU's passes hold sentences of several lengths, wherever that changes no vector.
    padded = ours.encode([WORDS, WORDS * 3])
    np.testing.assert_allclose(padded[: len(WORDS)], expected, atol=5e-3)

    released_key = digest_json([identity.digest, 3, 1])
    assert (identity.key == released_key) == (family in ALWAYS_READ_RIGHT)


@pytest.mark.parametrize(("family", "finetune"), [("modernbert", False), ("byt5", True)])
def test_a_saved_model_gives_its_encoder_the_same_pieces(family, finetune, tmp_path):
    make_family(family, tmp_path / "encoder")
    trees = to_learn()[:6]
    parser = train("biaffine", trees, encoder=str(tmp_path / "encoder"), finetune=finetune).parser
    parser.save(tmp_path)
    loaded = type(parser).load(tmp_path, Hardware.named())
    assert loaded.parse(bare(trees)) == parser.parse(bare(trees))
    assert loaded.encoder.transformer.subwords.spaced
    (tmp_path / "encoder").rename(tmp_path / "moved")
    with pytest.raises(
        InputError, match=r"give its new path as `encoder` in the model's model\.json"
    ):
        type(parser).load(tmp_path, Hardware.named()).parse(bare(trees))


@pytest.mark.parametrize(
    ("family", "message"),
    [
        ("xmod", "Name its `default_language`"),
        ("too few embeddings", "the encoder embeds 280"),
        ("pieces over words", "does not split running text at its words"),
    ],
)
def test_an_encoder_that_cannot_work_is_refused_at_once(family, message, tmp_path):
    make_family(family, tmp_path)
    with pytest.raises(InputError, match=message):
        identify(str(tmp_path))


def test_the_digest_covers_bpe_codes(tmp_path):
    make_family("phobert", tmp_path)
    before, released = digests_of(tmp_path)
    (tmp_path / "bpe.codes").write_text("w e</w> 9\n")
    assert digests_of(tmp_path)[0] != before and digests_of(tmp_path)[1] == released


@pytest.mark.parametrize("name", ["biaffine", "span", "transition", "graph"])
def test_a_network_that_no_machine_could_hold_is_refused(name):
    with pytest.raises(InputError, match=r"hidden_dim .* the limit is"):
        build(ARCHITECTURES[name].settings, {"hidden_dim": 1_000_000})


def test_a_seed_that_torch_cannot_take_is_refused():
    with pytest.raises(InputError, match="seed must be below"):
        build(ARCHITECTURES["span"].settings, {"seed": 2**64})
