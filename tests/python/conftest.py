import os
from pathlib import Path

import pytest
from pictures import IS_EMULATED, photo

import gpujpeg


@pytest.fixture(scope="session")
def gpu():
    try:
        gpujpeg.decode(photo(8, 8), device="cuda")
    except gpujpeg.DeviceError as error:
        pytest.skip(f"needs a GPU: {error}")
    return "cuda:0"


@pytest.fixture(params=["cuda"] if IS_EMULATED else ["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture
def real_device(device):
    """One that a framework can use too."""
    if IS_EMULATED:
        pytest.skip("a framework cannot use the emulator's memory")
    return device


@pytest.fixture
def corpus():
    folder = Path(os.environ.get("GPUJPEG_TEST_DATA", ""), "corpus")
    if not folder.is_dir():
        pytest.skip("GPUJPEG_TEST_DATA has no corpus/")
    return sorted(folder.glob("*.jpg"))
