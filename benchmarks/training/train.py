"""Train the built-in detector for one stretch of its recipe. Run it again to go on from where it stopped.

python -m benchmarks.training.train CHECKPOINT --data FOLDER... [--footage FOOTAGE] --until STEP [--cool FROM TO]
    [--start app/detection/person.onnx]
"""

import argparse
import copy
import time
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.training.export import restore
from benchmarks.training.lessons import Lessons
from benchmarks.training.network import INPUT_UNIT, Network, by_square, fast_arithmetic, find_suspects, measure_loss

BATCH = 48
WARM_UP_STEPS, SAVE_STEPS = 150, 500
FILTER_RATE, OTHER_RATE, DECAY, MOMENTUM = 0.012, 2e-3, 0.025, 0.93
AVERAGE_STEPS, AVERAGE_SHARE = 10, 0.015


def orthogonalise(update: torch.Tensor) -> torch.Tensor:
    """Newton and Schulz's iteration, with the coefficients of the Muon optimiser (Jordan et al. 2024)."""
    matrix = update / (update.norm() + 1e-7)
    with fast_arithmetic():
        for _ in range(5):
            square = matrix @ matrix.T
            polynomial = torch.addmm(square, square, square, beta=-4.775, alpha=2.0315)
            matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix.float()


class Trainer:
    """Filters learn by Muon, which needs fewer steps than Adam does. `average` is the network to use."""

    def __init__(self) -> None:
        self.step = 0
        self.network = Network().to(memory_format=torch.channels_last)
        self.average = copy.deepcopy(self.network)
        weights = dict(self.network.named_parameters())
        self._filters = [weights.pop(name) for name in list(weights) if weights[name].ndim == 4 and "head" not in name]
        self._momenta = [torch.zeros_like(each) for each in self._filters]
        self._adam = torch.optim.AdamW(weights.values(), OTHER_RATE, weight_decay=0.01, fused=True)

    def learn(self, batch: tuple, pace: float) -> tuple[torch.Tensor, np.ndarray]:
        """Gives the losses and the suspects."""
        patches, targets, seen = map(torch.from_numpy, batch)
        with fast_arithmetic():
            outputs = by_square(self.network(patches.float().sub_(128).div_(INPUT_UNIT)))
        losses = measure_loss(outputs, targets, seen)
        self.network.zero_grad()
        losses.sum(1).mean().backward()
        self._adam.param_groups[0]["lr"] = OTHER_RATE * pace
        self._adam.step()
        self.step += 1
        with torch.no_grad():
            for weights, momentum in zip(self._filters, self._momenta, strict=True):
                update = weights.grad.lerp(momentum.lerp_(weights.grad, 1 - MOMENTUM), MOMENTUM).permute(0, 2, 3, 1)
                update = orthogonalise(update.flatten(1)).view(update.shape).permute(0, 3, 1, 2)
                weights.mul_(1 - FILTER_RATE * pace * DECAY).sub_(update, alpha=FILTER_RATE * pace)
            if self.step % AVERAGE_STEPS == 0:
                for mean, now in zip(
                    self.average.state_dict().values(), self.network.state_dict().values(), strict=True
                ):
                    if now.is_floating_point():
                        mean.lerp_(now, max(AVERAGE_SHARE, 10 * AVERAGE_STEPS / (self.step + 100)))
        return losses.detach(), find_suspects(outputs.detach(), targets)

    def save(self, path: Path) -> None:
        parts = {"network": self.network, "average": self.average, "adam": self._adam}
        state = {name: part.state_dict() for name, part in parts.items()}
        torch.save(state | {"step": self.step, "momenta": self._momenta}, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)

    def load(self, path: Path) -> None:
        state = torch.load(path)
        self.step, self._momenta = state["step"], state["momenta"]
        for name, part in {"network": self.network, "average": self.average, "adam": self._adam}.items():
            part.load_state_dict(state[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="folders of archives, and of labels.json")
    parser.add_argument("--footage", type=Path, help="a folder of clips, of which only `tune` is read")
    parser.add_argument("--until", type=int, required=True, help="the step to stop at")
    parser.add_argument("--cool", type=int, nargs=2, help="the steps between which the learning rate falls to 0")
    parser.add_argument("--start", type=Path, help="exported weights to begin from, while there is no checkpoint")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    torch.manual_seed(arguments.seed)
    trainer = Trainer()
    if arguments.checkpoint.exists():
        trainer.load(arguments.checkpoint)
    lessons = Lessons(arguments.data, arguments.footage, seed=(arguments.seed << 32) + trainer.step)
    if arguments.start and not trainer.step:
        restore(trainer.network, arguments.start, lessons.batch(4 * BATCH)[0])
    hot_step, cold_step = arguments.cool or (arguments.until, arguments.until + 1)
    total, began_s = torch.zeros(3), time.process_time()
    while trainer.step < arguments.until:
        pace = min((trainer.step + 1) / WARM_UP_STEPS, 1, (cold_step - trainer.step) / (cold_step - hot_step))
        losses, suspects = trainer.learn(lessons.batch(BATCH), pace)
        lessons.mark(losses[:, 0].numpy(), suspects)
        total += losses.mean(0) / SAVE_STEPS
        if trainer.step % SAVE_STEPS == 0 or trainer.step == arguments.until:
            trainer.save(arguments.checkpoint)
            heat, boxes, pixels = total.tolist()
            minutes = (time.process_time() - began_s) / 60
            print(
                f"{trainer.step}: heat {heat:.3f}, boxes {boxes:.3f}, pixels {pixels:.3f}, {minutes:.1f} min",
                flush=True,
            )
            total.zero_()


if __name__ == "__main__":
    main()
