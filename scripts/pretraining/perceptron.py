"""Fitting a binary classifier with one hidden layer."""

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.detection.convnet import ConvNet


def fit_classifier(
    yes: Floats, no: Floats, *, units: int, steps: int, rng: np.random.Generator
) -> ConvNet:
    """Minimize the logistic loss on balanced batches, by AdamW (Loshchilov and Hutter, 2019).

    The rows are standardized, and fresh noise is added to each batch. Without that noise, which
    scikit-learn's perceptron cannot add, the classifier overfits.
    """
    batch = 128
    mean = (yes.mean(axis=0) + no.mean(axis=0)) / 2
    scale = (yes[:5000].std(axis=0) + no[:5000].std(axis=0)) / 2 + np.float32(1e-6)
    dimensions = yes.shape[1]
    parameters = [
        rng.normal(0, dimensions**-0.5, (dimensions, units)).astype(np.float32),
        np.zeros(units, np.float32),
        rng.normal(0, units**-0.5, units).astype(np.float32),
        np.zeros(1, np.float32),
    ]
    moments = [(np.zeros_like(p), np.zeros_like(p)) for p in parameters]
    truth = np.repeat(np.array([1, 0], np.float32), batch)
    noise = 0.4 * rng.standard_normal(2**22, np.float32)
    hidden, offsets, output, bias = parameters
    for step in range(steps):
        rows = np.vstack([side[rng.integers(len(side), size=batch)] for side in (yes, no)])
        rows = (rows - mean) / scale
        rows += noise[rng.integers(len(noise) - rows.size) :][: rows.size].reshape(rows.shape)
        active = np.maximum(rows @ hidden + offsets, 0)
        error = (0.5 + 0.5 * np.tanh((active @ output + bias) / 2) - truth) / len(truth)
        back = np.outer(error, output) * (active > 0)
        gradients = rows.T @ back, back.sum(axis=0), error @ active, error.sum()
        rate = 2e-3 * min(1, (step + 1) / 200) * (1 - step / steps)
        for value, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second) + 1e-20
            value -= rate * (first / (np.sqrt(second) + 1e-8) + 0.2 * value)
    hidden /= scale[:, None]
    layers = np.array([(1, 1, dimensions, units), (1, 1, units, 1)])
    return ConvNet(layers, np.concatenate([hidden.ravel(), offsets - mean @ hidden, output, bias]))
