"""Tiny encoders with random weights, each with a tokeniser laid out as its family's is."""

import io
import json

import tokenizers
import torch
import transformers
from tokenizers import Regex, models, normalizers, pre_tokenizers, processors, trainers

WORDS = ("we", "are", "now", "here", "and", "že", "vemo", ",", "kje", "smo", ".")
_TEXT = [" ".join(WORDS), "so we are nowhere with 12 unflappable Parsers , да ."] * 3
_SIZES = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
_BERT = _SIZES | {"intermediate_size": 32, "vocab_size": 400}
_T5 = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 3, "num_heads": 2, "vocab_size": 400}
_T5_IDS = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
_MARKS = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}


def _trained(pre_tokenizer, alphabet=()):
    tokenizer = tokenizers.Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizer
    marks = [*_MARKS.values(), "<mask>"]
    options = {"special_tokens": marks, "initial_alphabet": list(alphabet), "show_progress": False}
    tokenizer.train_from_iterator(_TEXT, trainers.BpeTrainer(vocab_size=330, **options))
    marked = [("<s>", 0), ("</s>", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=marked)
    return tokenizer


def _generic(tokenizer):
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **_MARKS)


def _bytes(*before):
    level = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=not before)
    whole = pre_tokenizers.Sequence([*before, level]) if before else level
    return _trained(whole, pre_tokenizers.ByteLevel.alphabet())


def _roberta():
    model = json.loads(_bytes().to_str())["model"]
    merges = list(map(tuple, model["merges"]))
    return transformers.RobertaTokenizer(vocab=model["vocab"], merges=merges)


def _llama():
    pattern = Regex(r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+")
    return _generic(_bytes(pre_tokenizers.Split(pattern, "isolated")))


def _gemma(splitter=None):
    """Spaces become a letter, and nothing splits the text."""
    tokenizer = _trained(splitter or pre_tokenizers.Metaspace(prepend_scheme="never"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Replace(" ", "▁"), None
    return _generic(tokenizer)


def _sentencepiece(name, **ids):
    def write(folder):
        import sentencepiece

        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(_TEXT),
            model_writer=model,
            vocab_size=60,
            hard_vocab_limit=False,
            character_coverage=1.0,
            minloglevel=2,
            **ids,
        )
        (folder / name).write_bytes(model.getvalue())

    return write


def _phobert(folder):
    letters = sorted(set("".join(_TEXT)) - {" "})
    pieces = ["we", "now", *letters, *(f"{letter}@@" for letter in letters)]
    (folder / "vocab.txt").write_text("".join(f"{piece} 1\n" for piece in pieces), "utf-8")
    (folder / "bpe.codes").write_text("w e</w> 9\nn o 8\nno w</w> 7\n")
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "PhobertTokenizer"}')


def _saved(make):
    return lambda folder: make().save_pretrained(folder)


def _fused():
    """It has learnt pieces that span several words."""
    return _gemma(pre_tokenizers.Metaspace(prepend_scheme="never", split=False))


_IDS = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
_BART = {"d_model": 16, "encoder_layers": 3, "decoder_layers": 1, "vocab_size": 400}
_BART |= {f"{side}_attention_heads": 2 for side in ("encoder", "decoder")}
_BART |= {f"{side}_ffn_dim": 32 for side in ("encoder", "decoder")}
_DECODER = _BERT | _IDS | {"num_key_value_heads": 2, "head_dim": 8}
_XLNET = {"d_model": 16, "n_layer": 3, "n_head": 2, "d_inner": 32, "vocab_size": 400}

# The model's class and sizes, and what writes its tokeniser.
FAMILIES = {
    "roberta": ("RobertaModel", _BERT, _saved(_roberta)),
    "xlm-r": ("XLMRobertaModel", _BERT, _sentencepiece("sentencepiece.bpe.model")),
    "deberta": ("DebertaV2Model", _BERT, _sentencepiece("spm.model")),
    "phobert": ("RobertaModel", _BERT, _phobert),
    "xlnet": ("XLNetModel", _XLNET, _sentencepiece("spiece.model")),
    "t5": ("T5EncoderModel", _T5, _sentencepiece("spiece.model", **_T5_IDS)),
    "bart": ("BartModel", _BART, _saved(_roberta)),
    "longformer": ("LongformerModel", _BERT | {"attention_window": [4] * 3}, _saved(_roberta)),
    "modernbert": (
        "ModernBertModel",
        _BERT | _IDS | {"cls_token_id": 0, "sep_token_id": 2},
        _saved(lambda: _generic(_bytes())),
    ),
    "llama": ("LlamaModel", _DECODER, _saved(_llama)),
    "gemma": ("GemmaModel", _DECODER, _saved(_gemma)),
    "byt5": ("T5Model", _T5, _saved(lambda: transformers.ByT5Tokenizer())),
    "canine": (
        "CanineModel",
        _SIZES | {"intermediate_size": 32, "num_hash_buckets": 600, "max_position_embeddings": 600},
        _saved(lambda: transformers.CanineTokenizer()),
    ),
    "xmod": ("XmodModel", _BERT, _saved(_roberta)),
    "too few embeddings": ("RobertaModel", _BERT | {"vocab_size": 280}, _saved(_roberta)),
    "pieces over words": ("GemmaModel", _DECODER, _saved(_fused)),
}


def make_family(name, folder):
    model_name, sizes, write_tokeniser = FAMILIES[name]
    kind = getattr(transformers, model_name)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = kind(kind.config_class(**sizes)).eval()
    model.save_pretrained(folder)
    write_tokeniser(folder)
    return model
