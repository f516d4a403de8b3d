import numpy as np
import pytest
import torch

from parsesweep.parsers.feedforward.adam import Adam
from parsesweep.parsers.feedforward.network import Input, Network, NetworkShape
from tests.parsers.feedforward.plain import PATHS


@pytest.mark.parametrize("hardware", PATHS.values(), ids=PATHS)
def test_updates_equal_adam_as_published_on_the_rows_with_a_gradient(hardware):
    rng = np.random.default_rng(0)
    network = Network(NetworkShape((Input("word", 9, 5, 2),), (4, 3), "relu", "kaiming"), hardware)
    network.initialise(rng)
    adam = Adam(network, embedding_rate=3, weight_decay=0.5)
    values = {name: tensor.cpu().double().numpy() for name, tensor in network.storage.items()}
    moments = {name: np.zeros((2, *value.shape)) for name, value in values.items()}
    for step in range(1, 30):
        rate, gradients = 0.1 / step, {}
        for name, value in values.items():
            rows = rng.permutation(len(value))[:4]
            gradient = rng.normal(size=value[rows].shape) * 10.0 ** rng.integers(-9, 2)
            gradients[name] = rows, hardware.put(gradient.astype(np.float32))
            mean, square = moments[name]
            mean[rows] = 0.9 * mean[rows] + 0.1 * gradient
            square[rows] = 0.999 * square[rows] + 0.001 * gradient**2
            change = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
            change = change + 0.5 * value if name == "dense" else 3 * change
            value[rows] -= rate * change[rows]
        adam.step(gradients, rate)
    for name, value in values.items():
        torch.testing.assert_close(network.storage[name].cpu(), torch.from_numpy(value).float())
