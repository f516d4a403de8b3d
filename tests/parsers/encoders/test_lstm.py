import numpy as np
import pytest
import torch
from torch import nn

from parsesweep.parsers.encoders.lstm import both_ways
from parsesweep.parsers.hardware import Hardware

pytestmark = pytest.mark.slow


def one_sentence_at_a_time(ahead, back, inputs, lengths):
    sentences = [inputs[: length + 1, n] for n, length in enumerate(lengths)]
    return [torch.cat([ahead(s)[0], back(s.flip(0))[0].flip(0)], -1) for s in sentences]


@pytest.mark.parametrize("kernels", [True, False])
@pytest.mark.parametrize(
    ("width", "lengths", "scale"),
    [(16, [1], 1), (48, [3, 9, 1, 9, 4, 7], 1), (32, [20] * 4, 30), (10, [2, 5, 3], 1)],
)
def test_states_and_gradients_equal_those_of_torchs_lstm(kernels, width, lengths, scale):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        ahead, back = nn.LSTM(7, width), nn.LSTM(7, width)
        inputs = (scale * torch.randn(max(lengths) + 1, len(lengths), 7)).requires_grad_()
        weights = torch.randn(sum(lengths) + len(lengths), 2 * width)
    hardware = Hardware(torch.device("cpu"), 1, kernels)
    padded = both_ways(ahead, back, inputs, np.array(lengths), hardware)
    found = torch.cat([padded[: length + 1, n] for n, length in enumerate(lengths)])
    expected = torch.cat(one_sentence_at_a_time(ahead, back, inputs, lengths))
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=0)
    learnt = [inputs, *ahead.parameters(), *back.parameters()]
    ours, theirs = (torch.autograd.grad((s * weights).sum(), learnt) for s in (found, expected))
    torch.testing.assert_close(ours, theirs, atol=1e-5 * scale, rtol=1e-4)
