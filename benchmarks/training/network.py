"""The network and its loss. The kernels in `encoding` make its input, and those in `decoding` read its output."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from roomtrack.kernels.pixels.decoding import DISTANCES, HEAT, LOG_ERRORS, OUTPUTS, SEEN, UNIT_PX
from roomtrack.kernels.pixels.encoding import CHANNELS, PATCH_PX

INPUT_UNIT = 32
SIDES, SIDE_ERRORS = slice(DISTANCES, DISTANCES + 4), slice(LOG_ERRORS, LOG_ERRORS + 4)
DECOY_WEIGHT = 3
"""A pet that keeps the lights on is worse than a heap of a person who is missed for a moment."""
CENTRE_SHARE, LEAST_CENTRE_PX = 0.14, 2.0
CENTRES = np.arange(64, dtype=np.float32) * PATCH_PX + PATCH_PX / 2
"""Of the squares, along either side."""


def fast_arithmetic() -> torch.autocast:
    """16-bit floats where the processor has them. Elsewhere they are emulated, which is slower than 32 bits."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported())


def layer(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """Plain convolutions, down to a thirty-second of the picture and up again to an eighth."""

    def __init__(self) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(layer(CHANNELS, 32, side=1), layer(32, 48, stride=2))
        self.at_8 = layer(48, 48)
        self.to_16 = layer(48, 80, stride=2)
        self.at_16 = nn.Sequential(layer(80, 80), layer(80, 80))
        self.to_32 = layer(80, 128, stride=2)
        self.at_32 = layer(128, 128)
        self.from_32 = layer(128, 80, side=1)
        self.from_16 = nn.Sequential(layer(80, 80), layer(80, 48, side=1))
        self.from_8 = layer(48, 64)
        self.head = nn.Conv2d(64, 4 * OUTPUTS, 1)
        with torch.no_grad():
            self.head.weight *= 0.2
            self.head.bias[:] = torch.tensor([-4.0, 0, 0, 0, 0, -2, -2, -2, -2, -2]).repeat(4)

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        """From (n, rows, columns, 96) to (n, rows / 2, columns / 2, 40): the outputs of four squares at each place."""
        fine = self.to_8(patches.permute(0, 3, 1, 2))
        fine = fine + self.at_8(fine)
        middle = self.to_16(fine)
        middle = middle + self.at_16(middle)
        coarse = self.to_32(middle)
        coarse = self.from_32(coarse + self.at_32(coarse))
        middle = self.from_16(middle + functional.interpolate(coarse, size=middle.shape[2:]))
        features = self.from_8(fine + functional.interpolate(middle, size=fine.shape[2:]))
        with torch.autocast("cpu", enabled=False):
            return self.head(features.float()).permute(0, 2, 3, 1)


def make_targets(boxes: np.ndarray, decoys: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """For each square: the heat, how much it counts, the weight of the box, and the box of the nearest centre."""
    targets = np.zeros((*shape, 7), np.float32)
    targets[..., 1] = 1
    for left, top, right, bottom in (decoys[:, :4] / PATCH_PX).round().astype(int).tolist():
        targets[top:bottom, left:right, 1] = DECOY_WEIGHT
    nearest = np.zeros(shape, np.float32)
    for left, top, right, bottom, needed in boxes.tolist():
        rows = slice(int(top / PATCH_PX), min(int((bottom - 0.01) / PATCH_PX) + 1, shape[0]))
        columns = slice(int(left / PATCH_PX), min(int((right - 0.01) / PATCH_PX) + 1, shape[1]))
        across = (CENTRES[columns] - (left + right) / 2) / max(CENTRE_SHARE * (right - left), LEAST_CENTRE_PX)
        down = (CENTRES[rows] - (top + bottom) / 2) / max(CENTRE_SHARE * (bottom - top), LEAST_CENTRE_PX)
        near, area = np.exp(-0.5 * (across * across + (down * down)[:, None])), targets[rows, columns]
        if not near.size:
            continue
        near /= near.max()
        own = near > nearest[rows, columns]
        nearest[rows, columns][own] = near[own]
        values = np.empty_like(area)
        values[..., 0], values[..., 1] = np.minimum(1.25 * near, 1), needed or near < 0.02
        values[..., 2], values[..., 3:] = (
            needed * (0.6 * near / near.sum() + 0.4 / near.size),
            (left, top, right, bottom),
        )
        values[..., 0] *= needed
        area[own] = values[own]
    return targets


def by_square(outputs: torch.Tensor) -> torch.Tensor:
    """The network's outputs as (n, rows, columns, 10)."""
    return outputs.unflatten(3, (2, 2, OUTPUTS)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


def find_suspects(outputs: torch.Tensor, targets: torch.Tensor) -> np.ndarray:
    """(n, 5): the corners and the score of each example's surest detection where there is nobody."""
    scores, places = (outputs[..., HEAT].sigmoid() * (targets[..., 2] == 0) * (targets[..., 1] > 0)).flatten(1).max(1)
    row, column = torch.unravel_index(places, targets.shape[1:3])
    centres = (torch.stack([column, row], 1) + 0.5) * PATCH_PX
    distances = _distances(outputs[torch.arange(len(outputs)), row, column])
    return torch.column_stack([centres - distances[:, :2], centres + distances[:, 2:], scores]).numpy()


def _distances(squares: torch.Tensor) -> torch.Tensor:
    return UNIT_PX * squares[:, SIDES].clamp(-3, 3).exp() - PATCH_PX


def measure_loss(outputs: torch.Tensor, targets: torch.Tensor, seen: torch.Tensor) -> torch.Tensor:
    """(n, 3): each example's loss of heat, of boxes and of pixels. `seen` is from 0 to 1, or negative if unknown."""
    count = len(outputs)
    logits, heat = outputs[..., HEAT], targets[..., 0]
    with torch.no_grad():
        # A large box, true or false, lights up many squares, so each counts for less.
        reach = outputs[..., SIDES].clamp(-3, 3).exp()
        squares = (reach[..., 0] + reach[..., 2] - 0.5) * (reach[..., 1] + reach[..., 3] - 0.5)
        true_squares = (targets[..., 5:] - targets[..., 3:5]).prod(-1) / UNIT_PX**2
        squares = torch.where(heat > 0.02, true_squares, squares)
        weights = squares.clamp(1, 80) ** -0.7 * targets[..., 1]
    surprise = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    heat_loss = (weights * surprise * (logits.sigmoid() - heat).abs()).sum((1, 2))

    example, row, column = targets[..., 2].nonzero(as_tuple=True)
    found, wanted = outputs[example, row, column], targets[example, row, column]
    centres = (torch.stack([column, row], 1) + 0.5) * PATCH_PX
    distances = _distances(found)
    true_distances = torch.cat([centres - wanted[:, 3:5], wanted[:, 5:] - centres], 1)
    errors = (distances - true_distances).abs() / (wanted[:, 5:] - wanted[:, 3:5] + PATCH_PX).repeat(1, 2)
    log_expected = found[:, SIDE_ERRORS].clamp(-5, 1)
    # Each square is asked most about the sides that it can see best.
    emphasis = (0.06 / log_expected.detach().exp()).sqrt().clamp(0.4, 2)
    side_loss = 6 * emphasis * errors + 0.1 * (errors.detach() / log_expected.exp() + log_expected + 3)
    box_loss = torch.zeros(count).index_add(0, example, side_loss.sum(1) * wanted[:, 2])

    pixels = functional.binary_cross_entropy_with_logits(outputs[..., SEEN], seen.clamp(min=0), reduction="none")
    # A crowd must not drown out the rooms with one person, or none.
    share = (2 / (1 + targets[..., 2].sum((1, 2)))).sqrt()
    return torch.stack([share * heat_loss, share * box_loss, 8 * (pixels * (seen >= 0)).mean((1, 2))], 1)
