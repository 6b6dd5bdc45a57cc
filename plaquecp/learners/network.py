"""Small sigmoid networks, trained by online backpropagation, many side by side.

The networks see the same rows and differ in their labels. Each is one lane of the last axis of
every array, so that one vector instruction serves several, and none can affect another.
"""

from dataclasses import dataclass

import numpy as np

from plaquecp.compiled import kernel

RATE, MOMENTUM = np.float32(0.3), np.float32(0.2)
EPOCHS = 500
PATIENCE = 20
"""Training stops after this many epochs without a new lowest validation error."""
_LANES = 32
"""Lanes come in multiples of this, so that all run the same instructions and round alike."""
_ONE, _SATURATED = np.float32(1), np.float32(15)


@dataclass(frozen=True, eq=False)
class Networks:
    """Trained networks. `weights` has a row per connection, unit by unit, each bias last."""

    weights: np.ndarray
    hidden: int
    outputs: int

    def logits(self, X: np.ndarray) -> np.ndarray:
        """The outputs before their sigmoid (networks x rows x outputs)."""
        inputs = _with_bias(X).astype(float)
        split = self.hidden * inputs.shape[-1]
        weights = self.weights.T.astype(float)
        if self.hidden:
            first = weights[:, :split].reshape(len(weights), self.hidden, -1)
            inputs = _with_bias(0.5 + 0.5 * np.tanh(0.5 * inputs @ first.mT))
        return inputs @ weights[:, split:].reshape(len(weights), self.outputs, -1).mT


def initial_weights(features: int, hidden: int, outputs: int) -> np.ndarray:
    """The same weights every time. NumPy keeps the stream of `RandomState` fixed.

    Those that read the inputs are small. If those that read hidden units were small too, learning
    would start so slowly that early stopping ended it first.
    """
    random = np.random.RandomState(0)
    first = random.uniform(-0.05, 0.05, (hidden or outputs) * (features + 1))
    second = random.uniform(-1, 1, (outputs, hidden)) / max(hidden, 1) ** 0.5 * 2
    second = np.column_stack([second, -second.sum(axis=1) / 2])  # Every output starts at a half.
    return np.concatenate([first, second.ravel() if hidden else []]).astype(np.float32)


def train(X: np.ndarray, labelings: np.ndarray, hidden: int, outputs: int) -> Networks:
    """Train a network per row of `labelings`, in which -1 leaves a case out.

    The first tenth of the cases validates; each network keeps the weights that did best there.
    """
    inputs, held = _with_bias(X).clip(-1e15, 1e15).astype(np.float32), len(X) // 10
    best = np.tile(initial_weights(X.shape[1], hidden, outputs)[:, None], len(labelings))
    lowest, last_gain = np.full(len(labelings), np.inf), np.zeros(len(labelings), int)
    weights, velocity, labels = best, np.zeros_like(best), labelings.T.astype(np.float32)
    network = running = np.arange(len(labelings))  # The network in each lane; the live lanes.
    for epoch in range(EPOCHS):
        lanes = -(-len(running) // _LANES) * _LANES
        if epoch == 0 or lanes < len(network):
            kept = np.resize(running, lanes)  # Spare lanes repeat live ones.
            weights, velocity, labels = (a.take(kept, axis=1) for a in (weights, velocity, labels))
            network, running = network[kept], np.arange(len(running))
        error = _epoch(inputs, labels, held, hidden, outputs, weights, velocity)
        better = running[error[running] < lowest[network[running]]] if held else running
        best[:, network[better]] = weights[:, better]
        lowest[network[better]], last_gain[network[better]] = error[better], epoch
        running = running[epoch - last_gain[network[running]] < PATIENCE]
        if not len(running):
            break
    return Networks(best, hidden, outputs)


def _with_bias(X: np.ndarray) -> np.ndarray:
    return np.concatenate([X, np.ones((*X.shape[:-1], 1))], axis=-1)


@kernel
def _epoch(
    inputs: np.ndarray,
    labels: np.ndarray,
    held: int,
    hidden: int,
    outputs: int,
    weights: np.ndarray,
    velocity: np.ndarray,
) -> np.ndarray:
    """Learn from the rows after the first `held`, then give the squared error on those."""
    rows, width = inputs.shape
    lanes, units = weights.shape[1], hidden + outputs
    direct = hidden or outputs  # The units that read the inputs.
    value, delta = np.empty((units, lanes), np.float32), np.empty((units, lanes), np.float32)
    error = np.zeros(lanes, np.float32)
    for visit in range(rows):
        row = (held + visit) % rows
        for u in range(units):
            w = u * width if u < direct else direct * width + (u - direct) * (hidden + 1)
            for n in range(lanes):
                value[u, n] = 0 if u < direct else weights[w + hidden, n]
            if u < direct:
                for i in range(width):
                    x = inputs[row, i]
                    for n in range(lanes):
                        value[u, n] += x * weights[w + i, n]
            else:
                for i in range(hidden):
                    for n in range(lanes):
                        value[u, n] += value[i, n] * weights[w + i, n]
            for n in range(lanes):
                value[u, n] = _sigmoid(value[u, n])
                delta[u, n] = 0

        for u in range(hidden, units):
            target = np.float32(u - hidden)
            for n in range(lanes):
                miss = np.float32(labels[row, n] == target) - value[u, n]
                delta[u, n] = miss * np.float32(labels[row, n] >= 0)
            if row < held:
                for n in range(lanes):
                    error[n] += delta[u, n] * delta[u, n]
        if row < held:
            continue

        for u in range(units - 1, -1, -1):
            w = u * width if u < direct else direct * width + (u - direct) * (hidden + 1)
            for n in range(lanes):
                delta[u, n] *= value[u, n] * (_ONE - value[u, n])
            for i in range(width if u < direct else hidden + 1):
                if u >= direct and i < hidden:
                    for n in range(lanes):
                        delta[i, n] += delta[u, n] * weights[w + i, n]
                    for n in range(lanes):
                        step = RATE * value[i, n] * delta[u, n] + MOMENTUM * velocity[w + i, n]
                        velocity[w + i, n] = step
                        weights[w + i, n] += step
                else:
                    x = RATE * inputs[row, i] if u < direct else RATE
                    for n in range(lanes):
                        step = x * delta[u, n] + MOMENTUM * velocity[w + i, n]
                        velocity[w + i, n] = step
                        weights[w + i, n] += step
    return error


@kernel
def _sigmoid(x: np.float32) -> np.float32:
    """1 / (1 + exp(-x)) to about 1e-6, in arithmetic that vectorizes: a series, then squarings."""
    z = min(max(x, -_SATURATED), _SATURATED) * np.float32(-1 / 16)
    power = np.float32(1 / 24) + z * (np.float32(1 / 120) + z * np.float32(1 / 720))
    power = _ONE + z * (_ONE + z * (np.float32(1 / 2) + z * (np.float32(1 / 6) + z * power)))
    for _ in range(4):
        power *= power
    return _ONE / (_ONE + power)
