"""Examples made by pasting people and things into photographs of rooms."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.training.cut_outs import CutOut, bend, lay_over, make_shape, read_cut_outs, trimmed
from benchmarks.training.example import HEIGHT, NOBODY, SIZE, WIDTH, Dice, Example, reframe
from benchmarks.training.folders import read_archives, read_tables
from benchmarks.training.rendered import render_figure

# Where each is: only in the frame, in the background as well, or only there.
PERSON_FATES = {"new": 56, "shifted": 14, "partly learnt": 7, "still": 8, "ghost": 15}
THING_FATES = {"new": 50, "shifted": 12, "still": 28, "ghost": 10}
MOST_IN_PHOTOGRAPH = 5
LEAST_STILL_PX = 26
"""Someone smaller cannot be told from the furniture until they move."""
GRID = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), 2).astype(np.float32)


class Layout(NamedTuple):
    """How one camera sees people."""

    from_above: bool
    height_px: float
    """Of someone who stands at the bottom of the picture."""
    recession: float
    """The share of that height which is lost at the top."""
    stretch: float
    roll_deg: float


class Sprite(NamedTuple):
    picture: np.ndarray
    left: int
    top: int
    is_person: bool

    def parts(self) -> tuple[tuple[slice, slice], np.ndarray] | None:
        """The area of the frame that it covers, and the part of it that is there."""
        left, top = max(self.left, 0), max(self.top, 0)
        part = self.picture[top - self.top :, left - self.left :][: max(HEIGHT - top, 0), : max(WIDTH - left, 0)]
        return (np.s_[top : top + part.shape[0], left : left + part.shape[1]], part) if part.size else None

    def paste(self, picture: np.ndarray, opacity: float = 1.0) -> None:
        if parts := self.parts():
            lay_over(picture[parts[0]], parts[1] if opacity == 1 else cv2.convertScaleAbs(parts[1], alpha=opacity))


class Collage:
    def __init__(self, folders: list[Path], dice: Dice) -> None:
        self._dice = dice
        people = list(read_cut_outs(folders, "people").values())
        self._upright = [person for person in people if person.is_upright]
        self._posed = [person for person in people if not person.is_upright and not person.borders]
        self._cut_off = [person for person in people if "b" in person.borders]
        self._bent = [bend(dice.choice(self._upright), dice) for _ in range(2500)]
        self._figures = [render_figure(dice, from_above=False) for _ in range(1500)]
        self._heads = [render_figure(dice, from_above=True) for _ in range(1500)]
        things = read_cut_outs(folders, "things")
        self._pets = [thing for name, thing in things.items() if name.startswith(("cat_", "dog_"))]
        self._things = [thing for name, thing in things.items() if not name.startswith(("cat_", "dog_"))]
        peopled = read_tables(folders, "peopled")
        photos = [
            (picture, np.float32(entry["people"]))
            for picture, entry in read_archives(folders, "photos")
            if entry["file"] not in peopled
        ]
        self._peopled = [
            (picture, np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:], boxes[:, 2:].max(1) > LEAST_STILL_PX])
            for picture, boxes in photos
            if 0 < len(boxes) <= MOST_IN_PHOTOGRAPH and boxes[:, 2:].max() > 1.5 * LEAST_STILL_PX
        ]
        self._rooms = [picture for picture, entry in read_archives(folders, "rooms") if entry["file"] not in peopled]
        self._rooms = 2 * self._rooms + [picture for picture, boxes in photos if not len(boxes)]
        self._shapes = [make_shape(self._patch(32, 32), dice) for _ in range(2000)]

    def photograph(self) -> Example:
        """People where they really were, who have moved little or not at all since the background was learnt."""
        dice = self._dice
        picture, boxes = dice.choice(self._peopled)
        example = self._frame(picture, boxes)
        if dice.chance(0.6):
            example.background = self._stir(example.frame, example.boxes)
        return self.populate(example, 0) if dice.chance(0.2) else example

    def room(self) -> Example:
        """People are seen from above only where the picture shows no upright room, or a cat would pass for one."""
        dice, from_above = self._dice, self._dice.chance(0.08)
        room = dice.choice(self._rooms)
        if from_above:
            room = np.ascontiguousarray(np.rot90(room[len(room) // 3 :], dice.randrange(1, 4)))
        example = self._frame(room, NOBODY)
        if from_above or dice.chance(0.4):
            top = 0 if from_above else dice.randrange(40, 110)
            floor = cv2.resize(self._patch(dice.choice([2, 4, 12]), dice.choice([2, 4, 12])), (WIDTH, HEIGHT - top))
            share = dice.uniform(0.3 if from_above else 0.6, 1)
            example.frame[top:] = cv2.addWeighted(floor, share, example.frame[top:], 1 - share, 0)
            example.background = example.frame.copy()
        if dice.chance(0.1):
            x, y = dice.uniform(0, 150), dice.uniform(0, 100)
            curtain = np.float32([[x, y, x + dice.uniform(15, 60), y + dice.uniform(15, 90)]])
            example.background = self._stir(example.frame, curtain)
        example.people = np.zeros((HEIGHT, WIDTH), np.uint8)
        return self.populate(example, dice.choice([0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 7]), from_above)

    def populate(self, example: Example, people: int, from_above: bool = False) -> Example:
        """Paste people and things into `example`. Whoever was there already stays in front."""
        dice, layout = self._dice, self._layout(from_above)
        people = min(people, 2 if layout.height_px > 170 else 5 if layout.height_px > 100 else 8)
        tone = np.array(cv2.mean(example.frame[::8, ::8])[:3])
        sprites, last = [], None
        for is_person in [True] * people + [False] * dice.choice([0, 1, 1, 2, 2, 3] if people else [1, 2, 3, 4]):
            last = x, y, height = self._place(layout, last)
            picture = self._person(layout, height) if is_person else self._thing(layout, height)
            sprite = Sprite(
                self._tint(picture, tone), round(x - picture.shape[1] / 2), round(y - len(picture)), is_person
            )
            if not _covers(sprite, example.boxes):
                sprites.append(sprite)
        owners = np.zeros((HEIGHT, WIDTH), np.uint8)
        drawn = self._draw(example, sorted(sprites, key=lambda each: each.top + len(each.picture)), owners)
        furniture = self._furnish(example) if not len(example.boxes) else None
        example.boxes = np.vstack([example.boxes, *_boxes(drawn, owners, furniture)])
        if example.people is not None:
            example.people = cv2.compare(owners, 0, cv2.CMP_GT) | example.people
        return example

    def _frame(self, picture: np.ndarray, boxes: np.ndarray) -> Example:
        dice, size = self._dice, np.array(picture.shape[1::-1])
        picture = picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        aspect = np.array([dice.stretch(), 1])
        scale = aspect * (SIZE / (size * aspect)).max() * (dice.scale(0.65, 1.1) if len(boxes) else dice.scale(1, 1.5))
        shift = (SIZE - scale * size) * (dice.random(), dice.random())
        return reframe([picture if scale.min() > 0.7 else cv2.blur(picture, (2, 2))], boxes, scale, shift)

    def _patch(self, width: int, height: int) -> np.ndarray:
        room = self._dice.choice(self._rooms)
        x, y = (self._dice.randrange(side // 2) for side in room.shape[1::-1])
        patch = cv2.resize(room[y : y + 60, x : x + 80], (width, height))
        return patch if patch.ndim == 3 else cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR)

    def _stir(self, picture: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        dice, flow = self._dice, np.zeros((18, 24, 2), np.float32)
        for left, top, right, bottom in (boxes[:6, :4] / 8).tolist():
            area = flow[round(top) : round(bottom), round(left) : round(right)]
            if area.size:
                reach = dice.scale(0.1, 1.6) * min(right - left, bottom - top)
                steps = np.float32([dice.gauss(0, reach) for _ in range(8)]).reshape(2, 2, 2)
                area[:] = cv2.resize(steps, area.shape[1::-1])
        return cv2.remap(picture, GRID + cv2.resize(flow, SIZE), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)

    def _layout(self, from_above: bool) -> Layout:
        dice = self._dice
        if from_above:
            return Layout(True, dice.scale(13, 75), 0, dice.stretch(), dice.uniform(0, 360))
        height_px = dice.scale(*dice.weighted({(18, 50): 18, (50, 110): 37, (110, 170): 33, (170, 330): 12}))
        return Layout(False, height_px, dice.uniform(0.2, 0.95), dice.stretch(), dice.gauss(0, 3))

    def _place(self, layout: Layout, last: tuple[float, float, float] | None) -> tuple[float, float, float]:
        """Where someone's feet are, and how tall they would stand."""
        dice = self._dice
        if last and dice.chance(0.5):
            x, y = (
                last[0] + dice.uniform(-0.6, 0.6) * last[2],
                last[1] + dice.gauss(0, 0.15 + 0.3 * layout.from_above) * last[2],
            )
        else:
            x = dice.uniform(-5, WIDTH + 5)
            y = dice.uniform(min(0.55 * layout.height_px, 90), HEIGHT + layout.height_px * dice.choice([0, 0.2, 0.55]))
        return (
            x,
            y,
            max(layout.height_px * (1 - layout.recession * (1 - min(y / HEIGHT, 1.15))) * dice.uniform(0.85, 1.1), 11),
        )

    def _person(self, layout: Layout, height: float) -> np.ndarray:
        dice = self._dice
        if layout.from_above:
            rendered = dice.chance(0.5)
            person = dice.choice(self._heads if rendered else self._upright)
            turn = layout.roll_deg + dice.gauss(0, 20) if dice.chance(0.6) else dice.uniform(0, 360)
            squash = 1 if rendered else dice.uniform(0.55, 1)
            return self._warp(person, height * dice.uniform(0.8, 1), 1 / squash, turn, layout.stretch)
        pose = dice.weighted({"upright": 50, "posed": 20, "bent": 9, "figure": 6, "cut off": 5, "lying": 10})
        pose = "upright" if height < 60 and dice.chance(0.93) else pose
        turn = layout.roll_deg + dice.gauss(0, 4)
        if pose == "upright":
            return self._warp(dice.choice(self._upright), height, dice.uniform(0.9, 1.35), turn, layout.stretch)
        if pose == "lying":
            person = dice.choice(dice.choice([self._upright, self._upright, self._posed, self._bent]))
            turn = dice.choice([-90, 90]) + dice.gauss(0, 22)
            return self._warp(person, height * dice.uniform(0.55, 1), dice.uniform(0.8, 1.5), turn, layout.stretch)
        choices = {"posed": self._posed, "bent": self._bent, "figure": self._figures, "cut off": self._cut_off}[pose]
        return self._warp(dice.choice(choices), height * dice.uniform(0.55, 0.9), 1, 2 * turn, layout.stretch)

    def _thing(self, layout: Layout, height: float) -> np.ndarray:
        dice = self._dice
        things, sizes = dice.choices(
            [(self._pets, (0.18, 0.55)), (self._things, (0.15, 0.8)), (self._shapes, (0.07, 0.7))], [48, 24, 28]
        )[0]
        girth = dice.scale(0.6, 3) if things is self._shapes else dice.scale(0.85, 1.4)
        turn = dice.uniform(0, 360) if layout.from_above else dice.gauss(0, 6)
        return self._warp(dice.choice(things), max(height * dice.scale(*sizes), 5), girth, turn, layout.stretch)

    def _warp(self, cut_out: CutOut, length_px: float, girth: float, turn_deg: float, stretch: float) -> np.ndarray:
        picture = cut_out.picture
        while max(picture.shape[:2]) > 1.5 * length_px and min(picture.shape[:2]) > 3:
            picture = cv2.resize(picture, None, fx=0.5, fy=0.5)
        size = np.array(picture.shape[1::-1])
        cos, sin = math.cos(math.radians(turn_deg)), math.sin(math.radians(turn_deg))
        girth *= self._dice.choice([-1, 1])
        turn = length_px / size.max() * np.array([[stretch * cos * girth, -stretch * sin], [sin * girth, cos]])
        room = (abs(turn) @ size).astype(int) + 3
        return trimmed(cv2.warpAffine(picture, np.column_stack([turn, (room - turn @ size) / 2]), room.tolist()))

    def _tint(self, picture: np.ndarray, tone: np.ndarray) -> np.ndarray:
        """Take on some of the room's light, and lose some contrast."""
        dice, mix = self._dice, np.eye(4)
        gain = dice.uniform(0.45, 1.15) if dice.chance(0.88) else dice.uniform(0.1, 0.45)
        cast = (tone + 20) / (tone.mean() + 20)
        mix[:3, :3] = np.diag(gain * cast ** dice.random())[
            :, dice.sample(range(3), 3) if dice.chance(0.15) else range(3)
        ]
        mix[:3, 3] = tone / 255 * dice.uniform(0, 0.75) ** 2 * (1.2 - gain)
        tinted = cv2.transform(picture, mix)
        return (
            cv2.blur(tinted, (dice.choice([2, 3, 5]), dice.choice([1, 2])))
            if len(picture) > 50 and dice.chance(0.2)
            else tinted
        )

    def _draw(self, example: Example, sprites: list[Sprite], owners: np.ndarray) -> list[Sprite]:
        """Returns the people who are in the frame, whose numbers from 1 go into `owners`."""
        dice, drawn = self._dice, []
        shade = dice.uniform(0.08, 0.5) * dice.chance(0.6)
        slant, reach = dice.uniform(-1.2, 1.2), dice.choice([-1, 1, 1]) * dice.scale(0.08, 1)
        gloss = dice.uniform(0.08, 0.35) * dice.chance(0.2)
        for sprite in sprites:
            fate, height = dice.weighted(PERSON_FATES if sprite.is_person else THING_FATES), len(sprite.picture)
            if fate == "still" and sprite.is_person and max(sprite.picture.shape) < LEAST_STILL_PX:
                fate = "new"
            if fate in ("ghost", "still"):
                sprite.paste(example.background, 1 if fate == "still" or dice.chance(0.6) else dice.uniform(0.3, 1))
            elif fate == "shifted":
                step = dice.scale(0.015, 0.5) * height
                left, top = sprite.left + round(dice.gauss(0, step)), sprite.top + round(dice.gauss(0, step / 3))
                sprite._replace(left=left, top=top).paste(example.background, min(dice.uniform(0.4, 2), 1))
            elif fate == "partly learnt":
                learnt = cv2.resize(
                    np.uint8([[dice.choice([0, 150, 255]) for _ in "ab"] for _ in "abcd"]), sprite.picture.shape[1::-1]
                )
                faded = cv2.multiply(sprite.picture, cv2.merge([learnt] * 4), scale=1 / 255)
                sprite._replace(picture=faded).paste(example.background)
            # A ghost may cast a shadow too, as someone outside the picture does.
            if shade and fate != "still" and (fate != "ghost" or dice.chance(0.3)):
                self._cast_shadow(example.frame, sprite, shade, slant, reach)
            if fate == "ghost":
                continue
            if gloss and fate != "still":
                mirrored = cv2.blur(cv2.flip(sprite.picture, 0), (3, 5))
                sprite._replace(picture=mirrored, top=sprite.top + height - 1).paste(example.frame, gloss)
            sprite.paste(example.frame)
            if parts := sprite.parts():
                drawn += [sprite] * sprite.is_person
                if not sprite.is_person:
                    rows, columns = parts[0]
                    example.decoys = np.vstack(
                        [example.decoys, [columns.start, rows.start, columns.stop, rows.stop, 1]]
                    )
                owners[parts[0]][parts[1][..., 3] > 110] = len(drawn) * sprite.is_person
        return drawn

    def _cast_shadow(self, frame: np.ndarray, sprite: Sprite, shade: float, slant: float, reach: float) -> None:
        height = len(sprite.picture)
        move = np.float32([[1, -slant, sprite.left + slant * height], [0, reach, sprite.top + height * (1 - reach)]])
        blur_px = self._dice.choice([1, 2, 3, 5])
        shadow = cv2.blur(cv2.warpAffine(sprite.picture[..., 3], move / 2, (WIDTH // 2, HEIGHT // 2)), (blur_px,) * 2)
        light = cv2.resize(cv2.convertScaleAbs(shadow, alpha=-shade, beta=255), SIZE)
        cv2.multiply(frame, cv2.cvtColor(light, cv2.COLOR_GRAY2BGR), frame, scale=1 / 255)

    def _furnish(self, example: Example) -> tuple[slice, slice] | None:
        """Perhaps change a screen or a door, and put furniture in front. Returns the area that the furniture hides."""
        dice = self._dice

        def area(most_width: int, most_height: int, highest: int) -> tuple[tuple[slice, slice], np.ndarray]:
            width, height = dice.randrange(4, most_width), dice.randrange(4, most_height)
            x, y = dice.randrange(WIDTH - width), min(dice.randrange(highest, HEIGHT), HEIGHT - height)
            return np.s_[y : y + height, x : x + width], self._patch(width, height)

        if dice.chance(0.18):
            where, patch = area(70, 100, 0)
            example.background[where] = patch
        if dice.chance(0.28):
            where, patch = area(110, 50, 40) if dice.chance(0.8) else area(30, 140, 0)
            example.frame[where] = example.background[where] = patch
            return where
        return None


def _covers(sprite: Sprite, boxes: np.ndarray) -> bool:
    """Whether it would hide a third of anyone in `boxes`."""
    corner = np.array([sprite.left, sprite.top])
    shared = (np.minimum(boxes[:, 2:4], corner + sprite.picture.shape[1::-1]) - np.maximum(boxes[:, :2], corner)).clip(
        0
    )
    return bool((3 * shared.prod(1) > (boxes[:, 2:4] - boxes[:, :2]).prod(1)).any())


def _boxes(people: list[Sprite], owners: np.ndarray, furniture: tuple[slice, slice] | None) -> list[np.ndarray]:
    """A box takes in what other people hide, but not what furniture does. Clears the furniture from `owners`."""
    in_view, boxes = np.ones_like(owners), []
    if furniture:
        owners[furniture] = in_view[furniture] = 0
    for number, person in enumerate(people, 1):
        area, part = person.parts()
        shown = (part[..., 3] > 110).view(np.uint8) & in_view[area]
        x, y, width, height = cv2.boundingRect(shown)
        seen = np.count_nonzero(owners[area] == number)
        if seen > max(0.1 * cv2.countNonZero(shown), 5):
            whole = np.count_nonzero(person.picture[..., 3] > 110)
            needed = seen > max(0.3 * cv2.countNonZero(shown), min(0.22 * whole, 900), 14)
            x, y = x + area[1].start, y + area[0].start
            boxes.append(np.float32([x, y, x + width, y + height, needed]))
    return boxes
