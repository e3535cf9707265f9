"""Trains a small network on a folder that has a subfolder of JPEGs for each class.

    python train.py FOLDER [STEPS]

The loader's workers only read files. The GPU does the whole transform, in one call for each batch.
"""

import itertools
import math
import random
import sys
from pathlib import Path
from typing import Any

import torch

import gpujpeg

SIDE = 224
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Box = tuple[int, int, int, int]
Sample = tuple[bytes, Box | None, int]


def random_region(width: int, height: int) -> Box:
    """From 8 % of the picture to all of it, in a shape from 3:4 to 4:3."""
    area = width * height * random.uniform(0.08, 1)
    aspect = math.exp(random.uniform(math.log(3 / 4), math.log(4 / 3)))
    across = min(math.ceil(math.sqrt(area * aspect)), width)
    down = min(math.ceil(math.sqrt(area / aspect)), height)
    left, top = random.randint(0, width - across), random.randint(0, height - down)
    return left, top, left + across, top + down


class Files:
    def __init__(self, folder: Path) -> None:
        self.classes = sorted(path for path in folder.iterdir() if path.is_dir())
        self.files = [
            (path, label)
            for label, subfolder in enumerate(self.classes)
            for path in sorted(subfolder.iterdir())
            if path.suffix.lower() in (".jpg", ".jpeg")
        ]

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> Sample:
        path, label = self.files[index]
        jpeg = path.read_bytes()
        try:
            info = gpujpeg.probe(jpeg)  # This starts no CUDA, so a forked worker may call it.
        except gpujpeg.Error:
            return jpeg, None, label  # Decoding will name the fault.
        return jpeg, random_region(info.width, info.height), label


def to_tensors(samples: list[Sample]) -> tuple[Any, Any]:
    jpegs, regions, labels = zip(*samples, strict=True)
    errors: list[gpujpeg.Error] = []
    batch = gpujpeg.decode(
        jpegs,
        region=regions,
        size=(SIDE, SIDE),
        flip=[random.random() < 0.5 for _ in jpegs],
        layout="CHW",
        dtype="float32",
        mean=MEAN,
        std=STD,
        on_error=errors.append,
    )
    for error in errors:
        print("left out", error, file=sys.stderr)
    bad = {error.index for error in errors}
    good_labels = [label for index, label in enumerate(labels) if index not in bad]
    images = torch.from_dlpack(batch)
    return images, torch.tensor(good_labels, dtype=torch.long, device=images.device)


def small_network(classes: int) -> Any:
    nn = torch.nn
    layers = []
    for before, after in itertools.pairwise((3, 16, 32, 64)):
        layers += [nn.Conv2d(before, after, 3, stride=2), nn.BatchNorm2d(after), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, classes))


def main(folder: str, steps: str = "100") -> None:
    files = Files(Path(folder))
    loader = torch.utils.data.DataLoader(files, 256, shuffle=True, num_workers=2, collate_fn=list)
    network = small_network(len(files.classes))
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    epochs = itertools.chain.from_iterable(itertools.repeat(loader))
    for step, samples in enumerate(itertools.islice(epochs, int(steps)), 1):
        images, labels = to_tensors(samples)
        loss = torch.nn.functional.cross_entropy(network.to(images.device)(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"step {step}: loss {loss.item():.4f}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
