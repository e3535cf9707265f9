"""Each runs with no extension but ours, so no other decoder can have done the work."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from pictures import IS_EMULATED, assert_same, opened, photo
from PIL import ImageOps

JPEGS = [photo(40 + turn, 30, turn, orientation=turn) for turn in range(1, 9)]
UPRIGHT = [np.asarray(ImageOps.exif_transpose(opened(jpeg))) for jpeg in JPEGS]

WITH_NVIMGCODEC = """
from nvidia import nvimgcodec as nv
kind = nv.BackendKind.CPU_ONLY if is_cpu else nv.BackendKind.GPU_ONLY
decoder = nv.Decoder(device_id=-99999 if is_cpu else 0, backends=[kind])
parts = [nv.CodeStream(jpeg).get_sub_code_stream(region=nv.Region(2, 3, 20, 25)) for jpeg in jpegs]
decoded = decoder.decode(jpegs) + decoder.decode(parts) + decoder.decode([jpegs[0][:-99]])
images = [np.zeros(0) if image is None else np.asarray(image.cpu()) for image in decoded]
"""

WITH_DALI = """
from nvidia import dali
@dali.pipeline_def(batch_size=len(jpegs), num_threads=2, device_id=None)
def pipeline():
    data = dali.fn.external_source(lambda: [np.frombuffer(jpeg, np.uint8) for jpeg in jpegs])
    return dali.fn.decoders.image(data, device="cpu")
images = [np.asarray(image) for image in pipeline().run()[0]]
"""


@pytest.fixture
def run_with_extension(tmp_path):
    extension = os.environ.get("GPUJPEG_TEST_EXTENSION")
    if IS_EMULATED or not extension:
        pytest.skip("needs the real library, built with -Dnvimgcodec")
    folder = tmp_path / "extensions"
    folder.mkdir()

    def run(code, is_cpu=True, is_installed=True):
        if is_installed:
            shutil.copy(extension, folder)
        whole = f"import numpy as np; jpegs, is_cpu = {JPEGS!r}, {is_cpu}\n{code}"
        done = subprocess.run(
            [sys.executable, "-c", whole + "np.savez('images', *images)"],
            cwd=tmp_path,
            env={**os.environ, "NVIMGCODEC_EXTENSIONS_PATH": str(folder)},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0 or not is_installed, done.stderr
        images = np.load(tmp_path / "images.npz").values() if done.returncode == 0 else []
        return [image for image in images if image.size]

    return run


def test_nvimgcodec_decodes_with_it(run_with_extension, real_device):
    is_cpu = real_device == "cpu"
    assert run_with_extension(WITH_NVIMGCODEC, is_cpu, is_installed=False) == []
    expected = UPRIGHT + [image[2:20, 3:25] for image in UPRIGHT]
    for image, array in zip(run_with_extension(WITH_NVIMGCODEC, is_cpu), expected, strict=True):
        assert_same(image, array)


def test_dali_decodes_with_it(run_with_extension):
    if not find_spec("nvidia.dali"):
        pytest.skip("DALI is not installed")
    assert run_with_extension(WITH_DALI, is_installed=False) == []
    for image, array in zip(run_with_extension(WITH_DALI), UPRIGHT, strict=True):
        assert_same(image, array)
