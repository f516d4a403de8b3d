"""Training and parsing on torch's `meta` device, which has shapes and no numbers.

As on a GPU, NumPy cannot read such a tensor, and no operation may mix it with one of the host.
"""

import sys

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from parsesweep.parsers.decoders.brackets import span_marginals
from parsesweep.parsers.encoders.pretrained.source import identify
from parsesweep.parsers.encoders.pretrained.transformer import Transformer
from parsesweep.parsers.hardware import Hardware
from parsesweep.parsers.span.inside import log_partitions
from tests.parsers.encoders.support import PARTS, corpus, held_out, make_encoder, train

pytestmark = pytest.mark.slow


class OneDevice(TorchDispatchMode):
    """Stricter than `meta` alone, which takes indices from the host."""

    def __init__(self):
        super().__init__()
        self.on_device = set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        tensors = [x for x in tree_leaves((args, kwargs)) if torch.is_tensor(x) and x.dim()]
        devices = {tensor.device.type for tensor in tensors}
        if function is not torch.ops.aten.copy_.default:
            assert len(devices) < 2, f"{function} mixes devices"
        if devices == {"meta"}:
            self.on_device.add(function.__name__.partition(".")[0])
        if function is torch.ops.aten._local_scalar_dense.default and args[0].is_meta:
            return False  # a GPU would have an answer; transformers asks about its mask
        return function(*args, **kwargs or {})


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """Already tried, which happens on the CPU."""
    identify(folder := make_encoder(tmp_path_factory.mktemp("encoder").resolve()), 1)
    return folder


@pytest.fixture
def device(monkeypatch):
    def fetch(self, tensor):
        assert tensor.is_meta
        return np.zeros(tensor.shape, str(tensor.dtype).removeprefix("torch."))

    monkeypatch.setattr(Hardware, "named", lambda *_: Hardware(torch.device("meta"), 1, False))
    monkeypatch.setattr(Hardware, "fetch", fetch)
    adam = sys.modules["torch.optim.adam"]  # which would refuse to be fused on this device
    monkeypatch.setattr(adam, "_device_dtype_check_for_fused", lambda *_, **__: None)
    return OneDevice()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("biaffine", {"gold_tags": True}),
        ("span", {"encoder": "tiny"}),
        ("biaffine", {"encoder": "tiny", "finetune": True}),
    ],
)
def test_every_tensor_is_on_the_device(name, settings, encoder, device):
    if "encoder" in settings:
        settings = settings | {"encoder": encoder, "encoder_layer": 1}
    trees = sorted(held_out(), key=len)[:2]
    with device:
        parser = train(name, trees, epochs=1, hidden_layers=1, dev_sample=0, **settings).parser
        assert len(parser.parse(trees).sentences) == 2
    assert {"embedding", "_fused_adamw_"} <= device.on_device


@pytest.mark.parametrize("name", ["biaffine", "span"])
def test_the_host_waits_once_an_epoch_and_in_no_step(name, device, monkeypatch):
    fetched, fetch = [], Hardware.fetch
    monkeypatch.setattr(Hardware, "fetch", lambda *given: fetched.append(1) or fetch(*given))
    with device:
        trees = sorted(held_out(), key=len)[:3]
        train(name, trees, epochs=1, batch_words=1, dev_sample=0, **PARTS[name])
    assert len(fetched) == 1 and "_local_scalar_dense" not in device.on_device


def test_a_gpus_span_loss_and_its_gradient_are_the_decoders():
    lengths, scores = [1, 2, 7, 4], torch.randn(4, 7, 7, generator=torch.manual_seed(0)) * 3
    found = log_partitions(scores.requires_grad_(), torch.tensor(lengths))
    (gradient,) = torch.autograd.grad(found.sum(), scores)
    for number, length in enumerate(lengths):
        own = scores[number, :length, :length].detach().contiguous().numpy()
        log_sum, marginals = span_marginals(own)
        assert found[number].item() == pytest.approx(log_sum + own[0, -1], abs=1e-4)
        np.testing.assert_allclose(gradient[number], np.pad(marginals, (0, 7 - length)), atol=1e-5)


def test_a_pass_for_a_gpu_is_full(encoder):
    transformer = Transformer(encoder, 1, Hardware(torch.device("cpu"), 1, False))
    transformer.subwords.room = 510
    windows, _ = transformer.subwords.windows([sentence.words for sentence in corpus()])
    passes = list(transformer.passes(windows))
    assert sorted(number for one in passes for number in one) == list(range(len(windows)))
    assert sum(len(window.ids) for window in windows) / len(passes) >= 4000


def test_a_tensor_left_on_the_host_is_caught(device, monkeypatch):
    monkeypatch.setattr(Hardware, "put", lambda self, array: torch.from_numpy(array))
    with device, pytest.raises(AssertionError, match="mixes devices"):
        train("span", held_out()[:1])
