"""Make more training data with two large models: DETR finds people and things, and SAM cuts them out.

python -m benchmarks.training.gather photos PHOTOS OUT    # pets, furniture, and people who are not upright
python -m benchmarks.training.gather footage FOOTAGE OUT  # boxes for more frames of the `tune` clips, and their people
"""

import argparse
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig, SamConfig, SamModel

from benchmarks.training.folders import Clip, read_archives, read_clips, write_archive
from benchmarks.training.network import fast_arithmetic

DETR, SAM = "facebook/detr-resnet-50", "facebook/sam-vit-base"
RESNET_NAMES = (
    (r"embedder.embedder", "layer.0"),
    (r"encoder.stages.(\d).layers", lambda found: f"layer{int(found[1]) + 1}"),
    (r"layer\.(\d).convolution", lambda found: f"conv{int(found[1]) + 1}"),
    (r"layer\.(\d).normalization", lambda found: f"bn{int(found[1]) + 1}"),
    (r"shortcut.convolution", "downsample.0"),
    (r"shortcut.normalization", "downsample.1"),
)
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
FINDER_PX, CUTTER_PX, CUT_OUT_PX = 448, 224, 128
THINGS = {"cat", "dog", "chair", "backpack", "suitcase", "potted plant"}
SURE, DOUBTFUL, CLEAN_CUT = 0.9, 0.7, 0.8
MOST_PEOPLE = 800
LABELS_HZ = 5
NEW_POSE_LEVELS = 8


def as_input(picture: np.ndarray) -> torch.Tensor:
    return torch.from_numpy((picture[..., ::-1].astype(np.float32) / 255 - MEAN) / DEVIATION).permute(2, 0, 1)[None]


class Finder:
    def __init__(self) -> None:
        """The published backbone needs torchvision, so its weights go into the ResNet of transformers."""
        config = DetrConfig.from_pretrained(DETR)
        config.backbone_config = ResNetConfig(out_features=["stage4"])
        self._model = DetrForObjectDetection.from_pretrained(DETR, config=config).eval()
        published = load_file(hf_hub_download(DETR, "model.safetensors"))
        for name, tensor in self._model.model.backbone.model.state_dict().items():
            for pattern, replacement in RESNET_NAMES:
                name = re.sub(pattern, replacement, name)
            tensor.copy_(published[f"model.backbone.conv_encoder.model.{name}"])

    def find(self, picture: np.ndarray) -> list[tuple[str, float, np.ndarray]]:
        """Each thing's class, score and corners, surest first."""
        size = np.array(picture.shape[1::-1])
        scale = FINDER_PX / size.max()
        with fast_arithmetic():
            found = self._model(as_input(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)))
        scores, classes = found.logits[0].float().softmax(1)[:, :-1].max(1)
        centres, sides = np.hsplit(found.pred_boxes[0].float().numpy(), 2)
        corners = np.c_[centres - sides / 2, centres + sides / 2].clip(0, 1) * np.tile(size, 2)
        names = self._model.config.id2label
        return [(names[int(classes[i])], float(scores[i]), corners[i]) for i in scores.argsort(descending=True)[:20]]


class Cutter:
    """SAM at a twentieth of its usual area, which is enough for one thing that fills the picture."""

    def __init__(self) -> None:
        weights = SamModel.from_pretrained(SAM).state_dict()
        config, cells = SamConfig.from_pretrained(SAM), CUTTER_PX // 16
        config.vision_config.image_size = config.prompt_encoder_config.image_size = CUTTER_PX
        config.prompt_encoder_config.image_embedding_size = cells
        self._model = SamModel(config).eval()
        for name, small in self._model.state_dict().items():
            if name.endswith("pos_embed"):
                step = weights[name].shape[1] / cells
                chosen = (torch.arange(cells) * step + step / 2).long()
                weights[name] = weights[name][:, chosen][:, :, chosen]
            elif small.shape != weights[name].shape:
                spare = (len(weights[name]) - len(small)) // 2
                weights[name] = weights[name][spare:-spare]
        self._model.load_state_dict(weights)

    def cut(self, picture: np.ndarray, corners: np.ndarray) -> np.ndarray | None:
        """What is in the box, in BGRA, or None if it does not come out cleanly."""
        sides = corners[2:] - corners[:2]
        scale = 0.85 * CUTTER_PX / sides.max()
        shift = CUTTER_PX / 2 - scale * (corners[:2] + sides / 2)
        move = np.c_[scale * np.eye(2), shift + (scale - 1) / 2]
        crop = cv2.warpAffine(picture, move, (CUTTER_PX, CUTTER_PX), flags=cv2.INTER_CUBIC, borderValue=(115,) * 3)
        box = corners * scale + np.tile(shift, 2)
        with fast_arithmetic():
            found = self._model(
                as_input(crop), input_boxes=torch.tensor(box)[None, None].float(), multimask_output=False
            )
        logits = cv2.resize(found.pred_masks[0, 0, 0].float().numpy(), crop.shape[:2], interpolation=cv2.INTER_CUBIC)
        left, top, right, bottom = box.round().astype(int)
        alpha = (255 * (logits + 0.5).clip(0, 1)).astype(np.uint8)[top:bottom, left:right]
        x, y, width, height = cv2.boundingRect((alpha > 127).view(np.uint8))
        if float(found.iou_scores) < CLEAN_CUT or width * height < CLEAN_CUT * alpha.size or alpha.mean() < 70:
            return None
        cut_out = np.dstack([crop[top:bottom, left:right], alpha])[y : y + height, x : x + width]
        shrink = min(CUT_OUT_PX, sides.max()) / max(width, height)
        return cv2.resize(cut_out, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)


def borders_cut(corners: np.ndarray, picture: np.ndarray) -> str:
    gaps = *corners[:2], *(picture.shape[1::-1] - corners[2:])
    return "".join(side for side, gap in zip("ltrb", gaps, strict=True) if gap < 2)


def things_in(photos: list, finder: Finder, cutter: Cutter) -> Iterator[tuple[np.ndarray, dict]]:
    for photo, entry in photos:
        if {"cat", "dog"} & set(entry["others"]) and len(entry["people"]) < 2:
            for n, (name, score, corners) in enumerate(finder.find(photo)):
                wanted = name in THINGS and score > SURE and min(corners[2:] - corners[:2]) > 24
                whole = len(borders_cut(corners, photo)) < 2
                if wanted and whole and (cut_out := cutter.cut(photo, corners)) is not None:
                    yield cut_out, {"file": f"{name}_{Path(entry['file']).stem}_{n}.png"}


def people_in(photos: list, cutter: Cutter) -> Iterator[tuple[np.ndarray, dict]]:
    """Those who are wholly in view and apart from others, the widest first."""
    people = []
    for photo, entry in photos:
        boxes = np.array(entry["people"]).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        shared = (np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])).clip(0)
        for n, corners in enumerate(boxes):
            width, height = corners[2:] - corners[:2]
            alone = shared[n].prod(1).sum() < 1.25 * width * height
            if alone and max(width, height) > 64 and not borders_cut(corners, photo):
                people.append((height / width, f"{Path(entry['file']).stem}_{n}.png", photo, corners))
    for _, name, photo, corners in sorted(people, key=lambda person: person[:2])[:MOST_PEOPLE]:
        if (cut_out := cutter.cut(photo, corners)) is not None:
            yield cut_out, {"file": name, "cut": ""}


def label_between(clip: Clip, frames: list[np.ndarray], finder: Finder) -> dict[int, np.ndarray]:
    """Boxes for frames where someone has moved, if DETR is sure of as many people as the labels on both sides show."""
    labels, more = clip.labels(), {}
    step, numbers = max(round(clip.facts["fps"] / LABELS_HZ), 1), sorted(labels)
    for before, after in pairwise(numbers):
        count, last = len(labels[before]), before
        if not count or count != len(labels[after]) or after - before <= step:
            continue
        left, top, right, bottom = *labels[before][:, :2].min(0).clip(0), *labels[before][:, 2:4].max(0)
        area = np.s_[int(top) : int(bottom), int(left) : int(right)]
        for number in range(before + step, after, step):
            if cv2.absdiff(frames[number][area], frames[last][area]).mean() < NEW_POSE_LEVELS:
                continue
            last = number
            people = [each for each in finder.find(frames[number]) if each[0] == "person" and each[1] > DOUBTFUL]
            if len(people) == count and people[-1][1] > SURE:
                more[number] = np.array([[*corners, 1] for _, _, corners in people])
    return more


def gather_footage(footage: Path, out: Path, finder: Finder, cutter: Cutter) -> None:
    labels, people = {}, []
    for clip in read_clips(footage):
        frames = clip.frames()
        more = label_between(clip, frames, finder)
        labels[clip.name] = {number: boxes.round(1).tolist() for number, boxes in more.items()}
        for number, boxes in (clip.labels() | more).items():
            if len(boxes) == 1 and boxes[0, 4] and max(boxes[0, 2:4] - boxes[0, :2]) > 36:
                corners = boxes[0, :4].clip(0, np.tile(clip.facts["size"], 2))
                if (cut_out := cutter.cut(frames[number], corners)) is not None:
                    entry = {"file": f"{clip.name}_{number}.png", "cut": borders_cut(corners, frames[number])}
                    people.append((cut_out, entry))
        print(clip.name, len(more), "more frames;", len(people), "people so far", flush=True)
    write_archive(out / "people.zip", people)
    (out / "labels.json").write_text(json.dumps(labels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["photos", "footage"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--leave-out", nargs="*", default=[], metavar="NAME", help="photographs kept for checking")
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    if arguments.kind == "footage":
        gather_footage(arguments.folder, arguments.out, Finder(), Cutter())
        return
    photos, cutter = read_archives([arguments.folder], "photos"), Cutter()
    photos = [(photo, entry) for photo, entry in photos if Path(entry["file"]).stem not in arguments.leave_out]
    write_archive(arguments.out / "things.zip", things_in(photos, Finder(), cutter))
    write_archive(arguments.out / "people.zip", people_in(photos, cutter))


if __name__ == "__main__":
    main()
