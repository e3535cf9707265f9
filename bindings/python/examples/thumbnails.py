"""Makes a thumbnail of every JPEG under a folder, on all the workers of a Ray cluster.

    python thumbnails.py FOLDER OUTPUT

Every worker must see both folders and have gpujpeg installed. RAY_ADDRESS names the cluster, and
without it Ray starts one on this machine. Each GPU gets a worker, or if there are none, each node.
"""

import os
import sys
from pathlib import Path
from typing import Any

import ray

import gpujpeg


class Thumbnailer:
    def __init__(self, folder: Path, output: Path) -> None:
        self.folder = folder
        self.output = output

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        paths = list(batch["item"])
        errors: list[gpujpeg.Error] = []
        images = gpujpeg.decode(paths, upright=True, size=(256, 256), on_error=errors.append)
        causes = {error.index: error.cause for error in errors}
        good = [path for index, path in enumerate(paths) if index not in causes]
        for path, jpeg in zip(good, gpujpeg.encode(images, tune="compact"), strict=True):
            target = self.output / Path(path).relative_to(self.folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(jpeg)
        return {
            "path": paths,
            "error": [causes.get(index, "") for index in range(len(paths))],
            "worker": [f"{os.uname().nodename}:{os.getpid()}"] * len(paths),
        }


def main(folder: Path, output: Path) -> None:
    if output == folder:
        sys.exit("The thumbnails would replace the pictures.")
    paths = [str(path) for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg")]
    ray.init()
    gpus = int(ray.cluster_resources().get("GPU", 0))
    workers = gpus or sum("CPU" in node["Resources"] for node in ray.nodes() if node["Alive"])
    results = ray.data.from_items(paths, override_num_blocks=8 * workers).map_batches(
        Thumbnailer,
        fn_constructor_args=(folder, output),
        batch_size=min(256, len(paths) // (8 * workers) + 1),
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_cpus=1,
        num_gpus=1 if gpus else 0,
    )
    done = 0
    used = set()
    for row in results.iter_rows():
        used.add(row["worker"])
        done += not row["error"]
        if row["error"]:
            print(f"{row['path']}: {row['error']}", file=sys.stderr)
    print(f"{done} of {len(paths)} thumbnails, from {len(used)} workers")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
