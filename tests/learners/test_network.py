import numpy as np
import pytest

from plaquecp.learners import network


def textbook(X, y, hidden, epochs):
    """One network, by the rule as it is usually written, keeping the best validated weights."""
    flat = network.initial_weights(X.shape[1], hidden, 2).astype(float)
    split, held = hidden * (X.shape[1] + 1), len(X) // 10
    layers = [flat[:split].reshape(hidden, -1)] if hidden else []
    layers.append(flat[split:].reshape(2, -1))
    velocity = [np.zeros_like(layer) for layer in layers]

    def forward(x):
        values = [x]
        for layer in layers:
            values.append(1 / (1 + np.exp(-layer @ np.append(values[-1], 1))))
        return values

    history = []
    for epoch in range(epochs):
        for x, target in zip(X[held:], np.eye(2)[y[held:]], strict=True):
            values = forward(x)
            blame = target - values[-1]
            for i in reversed(range(len(layers))):
                delta = blame * values[i + 1] * (1 - values[i + 1])
                blame = delta @ layers[i][:, :-1]
                velocity[i] = 0.3 * np.outer(delta, np.append(values[i], 1)) + 0.2 * velocity[i]
                layers[i] += velocity[i]
        outputs = np.array([forward(x)[-1] for x in X])
        history.append((((outputs - np.eye(2)[y])[:held] ** 2).sum(), epoch, outputs))
        if epoch - min(history)[1] == 20:
            break
    return min(history)[2]


@pytest.mark.parametrize("hidden", [0, 3])
def test_training_is_online_backpropagation_stopped_early(hidden):
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 3)) + 0.7 * y[:, None]
    logits = network.train(X, y[None], hidden, 2).logits(X)[0]
    assert 1 / (1 + np.exp(-logits)) == pytest.approx(textbook(X, y, hidden, 500), abs=2e-3)


def test_a_network_does_not_depend_on_its_neighbors():
    rng = np.random.default_rng(0)
    X, labelings = rng.normal(size=(50, 3)), rng.integers(2, size=(100, 50))
    together = network.train(X, labelings, 3, 2).weights
    for lane in (0, 37, 99):
        assert np.array_equal(
            network.train(X, labelings[[lane]], 3, 2).weights[:, 0], together[:, lane]
        )
