import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch

from parsesweep.infra.digests import digest
from parsesweep.infra.errors import InputError
from parsesweep.parsers.encoders.pretrained.shards import Shards, pack_shard, portions
from parsesweep.parsers.encoders.pretrained.source import folder_of, identify
from parsesweep.parsers.encoders.pretrained.transformer import Transformer
from parsesweep.parsers.registry import ARCHITECTURES
from tests.parsers.encoders.support import (
    REAL_ENCODER,
    Killed,
    KillingCheckpoint,
    bare,
    files_of,
    held_out,
    make_encoder,
    to_learn,
    train,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def tiny(tmp_path):
    return Path(make_encoder(tmp_path / "tiny"))


@pytest.fixture(scope="module")
def real():
    return Transformer(folder_of(REAL_ENCODER), 4)


def test_a_words_vector_is_the_mean_of_its_subwords_in_the_chosen_layer(real):
    import transformers

    words, folder = ("The", "unflappable", "parser", "won't", "stop", "."), folder_of(REAL_ENCODER)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(list(words), is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        whole = transformers.AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True)
    owners, states = inputs.word_ids(), whole.hidden_states[4][0].numpy()
    expected = [states[[owner == n for owner in owners]].mean(0) for n in range(len(words))]
    assert len(owners) > len(words) + 2
    np.testing.assert_allclose(real.encode([words]), expected, atol=5e-3)
    with torch.no_grad():
        padded = real([words, words * 2])[: len(words)]
    np.testing.assert_allclose(padded, expected, atol=1e-4)
    assert (identify(REAL_ENCODER).layer, identify(REAL_ENCODER).width) == (4, 384)


def test_a_sentences_vectors_do_not_depend_on_the_others(real):
    sentences = [("a",), ("b",), ("c",), ("so", "be", "it"), ("it", "is", "so")]
    sentences += [sentence.words for sentence in held_out()[:8]]
    alone = np.concatenate([real.encode([words]) for words in sentences])
    # To the last bit or nearly: a library may order a product's sums by the size of the batch.
    np.testing.assert_allclose(real.encode(sentences), alone, rtol=1e-3, atol=1e-5)


def test_long_sentences_and_words_without_subwords_get_vectors(real):
    words = ("", "\u200b", "[SEP]", "x" * 300, *["word"] * 700)
    vectors = real.encode([words])
    assert vectors.shape == (len(words), 384)
    assert np.isfinite(vectors).all() and np.abs(vectors).sum(1).min() > 0


def test_windows_cover_each_subword_once_and_with_context(tiny):
    transformer = Transformer(tiny, 1)
    for length in range(1, 90):
        words = tuple("abcdefghijklmnopqrstuvwxyz"[n % 26] for n in range(length))
        windows, _ = transformer.subwords.windows([words])
        assert [n for w in windows for n in w.ids[w.kept]] == [5 + n % 26 for n in range(length)]
        assert all(len(w.ids) == min(length, 24) + 2 for w in windows)
        assert all(w.kept.start > 6 for w in windows[1:])
        assert all(w.kept.stop < 20 for w in windows[:-1])


def test_shards_give_back_each_sentence_and_pass_over_a_damaged_file(tmp_path):
    sentences = [("a", "b"), ("a b",), ("c", "d", "e"), ("é",)]
    expected = {words: np.full((len(words), 3), n, "f2") for n, words in enumerate(sentences)}
    for portion in portions(sentences, words=3):
        name, content = pack_shard(portion, np.concatenate([expected[w] for w in portion]))
        (tmp_path / name).write_bytes(content)
    shards = Shards(tmp_path)
    assert all(np.array_equal(shards[words], expected[words]) for words in sentences)
    assert shards.lacking([*sentences, (), ("new",), ("new",)]) == [("new",)]
    (tmp_path / name).write_bytes(content[:-1])
    assert Shards(tmp_path).lacking(sentences) == [("c", "d", "e")]


@pytest.mark.parametrize("released", [False, True])
def test_damage_that_keeps_a_shards_size_is_noticed(released, tmp_path):
    words, random = ("a",) * 50, np.random.default_rng(0)
    name, content = pack_shard([words], random.normal(size=(50, 16)).astype("f2"))
    if released:
        name = digest(safetensors.numpy.load(content)["sentences"].tobytes()) + ".safetensors"
    (tmp_path / name).write_bytes(content)
    assert not Shards(tmp_path).lacking([words])
    one_bit = [] if released else [bytes([content[-900] ^ 1])]
    for damage in (bytes(64), random.bytes(512), *one_bit):
        (tmp_path / name).write_bytes(content[:-900] + damage + content[len(damage) - 900 :])
        assert Shards(tmp_path).lacking([words]) == [words]


def test_a_parser_trains_on_a_real_encoder_and_parses_new_text_with_it(tmp_path):
    trained = train("biaffine", to_learn()[:20], encoder=REAL_ENCODER, encoder_layer=1)
    trained.parser.save(tmp_path)
    sentences = bare(held_out()[5:15])
    loaded = ARCHITECTURES["biaffine"].implementation.load(tmp_path)
    assert loaded.parse(sentences) == trained.parser.parse(sentences)
    assert trained.curve[1]["loss"] < trained.curve[0]["loss"]
    assert trained.facts["encoder_digest"] == identify(REAL_ENCODER).digest


def test_a_model_follows_its_encoder_to_another_folder_and_refuses_another(tiny, tmp_path):
    parser, sentences = train("span", to_learn()[:10], encoder=str(tiny)).parser, bare(held_out())
    description = json.loads(files_of(parser, tmp_path / "model")["model.json"])
    expected, load = parser.parse(sentences), ARCHITECTURES["span"].implementation.load
    shutil.move(tiny, tmp_path / "moved")
    make_encoder(tiny, seed=1)
    with pytest.raises(InputError, match=f"needs {description['encoder_identity']['digest']}"):
        load(tmp_path / "model").parse(sentences)
    description["settings"]["encoder"] = str(tmp_path / "moved")
    (tmp_path / "model/model.json").write_text(json.dumps(description))
    assert load(tmp_path / "model").parse(sentences) == expected


def test_finetuning_changes_the_encoder_resumes_and_is_saved(tiny, tmp_path):
    settings = {"encoder": str(tiny), "finetune": True, "encoder_rate": 0.01}
    whole, trees = train("biaffine", to_learn()[:10], **settings), to_learn()[:10]
    tuned, first = whole.parser.encoder.transformer.state_dict(), Transformer(tiny, 2).state_dict()
    same = [name for name in first if torch.equal(first[name], tuned[name])]
    assert same == ["model.embeddings.word_embeddings.weight"]
    training = {"checkpoint": KillingCheckpoint()}
    with pytest.raises(Killed):
        train("biaffine", trees, training, **settings)
    resumed = train("biaffine", trees, training, **settings)
    assert files_of(resumed.parser, tmp_path / "a") == files_of(whole.parser, tmp_path / "b")
    loaded = ARCHITECTURES["biaffine"].implementation.load(tmp_path / "a")
    assert loaded.parse(bare(trees)) == whole.parser.parse(bare(trees))


def test_neither_a_pickle_nor_the_models_own_code_is_loaded(tiny):
    config = json.loads((tiny / "config.json").read_text())
    (tiny / "own.py").write_text(f"open({str(tiny / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tiny / "config.json").write_text(json.dumps(config | own))
    with pytest.raises(InputError, match="without code of the model's own"):
        Transformer(tiny, 1)
    assert not (tiny / "ran").exists()
    (tiny / "model.safetensors").rename(tiny / "pytorch_model.bin")
    with pytest.raises(InputError, match="Pickled weights are never read"):
        identify(str(tiny))


def test_an_encoder_that_lacks_a_part_is_refused_and_not_filled_in(tiny):
    with pytest.raises(InputError, match="has 3 layers"):
        identify(str(tiny), 4)
    for path in [*tiny.glob("tokenizer*"), *tiny.glob("vocab*")]:
        path.unlink()
    with pytest.raises(InputError, match=r"tokeniser|cannot be loaded"):
        Transformer(tiny, 1)
    make_encoder(tiny)
    weights = safetensors.torch.load((tiny / "model.safetensors").read_bytes())
    kept = {name: value for name, value in weights.items() if "layer.0.output" not in name}
    safetensors.torch.save_file(kept, tiny / "model.safetensors", {"format": "pt"})
    with pytest.raises(InputError, match="lacks the weights"):
        Transformer(tiny, 1)


def test_offline_the_error_says_what_to_download(monkeypatch, tmp_path):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(InputError, match=f"hf download {REAL_ENCODER} --local-dir"):
        identify(REAL_ENCODER)
    with pytest.raises(InputError, match="neither a folder nor a name"):
        identify(str(tmp_path / "misspelt"))
