"""Fitting a `ConvNet` with PyTorch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from eigenfaces.arrays import Floats
from eigenfaces.detection.convnet import ConvNet

Layers = Sequence[tuple[int, int, int, int]]
"""Each layer's kernel size, stride, and numbers of input and output channels."""

_RATE = 6e-3
_WEIGHT_DECAY = 0.05
_WARM_UP = 0.03
_EPSILON = 1e-5
_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
"""Where the processor has it, bfloat16 more than halves the time. Elsewhere it is emulated."""


class Learner:
    """A network in training, with batch normalization (Ioffe and Szegedy, 2015).

    Hidden layers are fitted by Muon (Jordan and others, 2024) and the rest by AdamW. The rate
    rises briefly, and then falls linearly to zero at the last of `steps`.
    """

    def __init__(self, layers: Layers, steps: int, rng: np.random.Generator) -> None:
        self._layers, self._steps, self._done = layers, steps, 0
        self._kernels = []
        for size, _, inputs, outputs in layers:
            fan_in = size**2 * inputs
            values = rng.standard_normal((outputs, fan_in), np.float32) * fan_in**-0.5
            self._kernels.append(torch.tensor(values, requires_grad=True))
        self._kernels[-1].data *= 0.1
        self._norms = [torch.nn.BatchNorm2d(layer[3], _EPSILON, 0.03) for layer in layers[:-1]]
        self._bias = torch.zeros(layers[-1][3], requires_grad=True)
        gains = [value for norm in self._norms for value in norm.parameters()]
        self._optimizers = [
            torch.optim.Muon(
                self._kernels[:-1], _RATE, _WEIGHT_DECAY, 0.9, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.AdamW([self._kernels[-1], self._bias, *gains], _RATE, weight_decay=0),
        ]

    def step(self, inputs: Floats, loss: Callable[[Any], Any]) -> float:
        """Descend once on the `loss` of the (N, outputs) tensor for (N, H, W, C) `inputs`."""
        maps = torch.from_numpy(inputs).permute(0, 3, 1, 2)
        maps = maps - maps.mean(dim=(1, 2, 3), keepdim=True)  # spends bfloat16 on what matters
        with torch.autocast("cpu", torch.bfloat16, _BFLOAT16):
            for depth, norm in enumerate(self._norms):
                size, stride = self._layers[depth][:2]
                kernels = self._kernel(depth)
                if size == maps.shape[2]:
                    maps = functional.linear(maps.permute(0, 2, 3, 1).flatten(1), kernels)
                    maps = maps[:, :, None, None]
                else:
                    kernels = kernels.view(len(kernels), size, size, -1).permute(0, 3, 1, 2)
                    maps = functional.conv2d(maps, kernels, stride=stride)
                maps = norm(maps).relu_()
        value = loss(functional.linear(maps.flatten(1).float(), self._kernels[-1], self._bias))
        value.backward()
        self._done += 1
        progress = self._done / (self._steps + 1)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = _RATE * min(progress / _WARM_UP, 1 - progress)
            optimizer.step()
            optimizer.zero_grad()
        return float(value.detach())

    def network(self) -> ConvNet:
        """The network so far, with each normalization folded into its convolution."""
        parts = []
        for depth, norm in enumerate(self._norms):
            gain = norm.weight / (norm.running_var + _EPSILON).sqrt()
            parts += [self._kernel(depth).T * gain, norm.bias - gain * norm.running_mean]
        parts += [self._kernels[-1].T, self._bias]
        parameters = torch.cat([part.flatten() for part in parts]).detach().numpy()
        return ConvNet(np.array(self._layers), parameters.astype(np.float16))

    def _kernel(self, depth: int) -> Any:
        """The first layer's kernels sum to zero, so that it ignores the exposure."""
        kernels = self._kernels[depth]
        return kernels if depth else kernels - kernels.mean(dim=1, keepdim=True)
