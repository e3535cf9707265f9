"""Each test skips unless its framework is installed."""

import io

import numpy as np
import pytest
from pictures import assert_same, opened, photo, saved
from PIL import ImageOps

import gpujpeg

JPEG = photo(64, 48, orientation=6)
PIXELS = np.array(opened(JPEG))
SLOW_CYCLES = 200_000_000  # A tenth of a second.


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def real_gpu(real_device):
    if real_device == "cpu":
        pytest.skip("only a GPU has streams")
    return real_device


def test_torch_takes_and_gives_tensors(torch, real_device):
    image = gpujpeg.decode(JPEG, device=torch.device(real_device))
    tensor = torch.from_dlpack(image)
    assert tensor.data_ptr() == torch.from_dlpack(image).data_ptr()
    assert_same(tensor.cpu(), PIXELS)
    assert gpujpeg.encode(tensor[5:, ::2]) == saved(PIXELS[5:, ::2].copy())


def test_the_training_transform_equals_torchvisions(torch, real_device):
    functional = pytest.importorskip("torchvision.transforms.functional")
    mean, std = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    image = functional.hflip(functional.resized_crop(opened(JPEG), 3, 9, 40, 21, [24, 32]))
    expected = functional.normalize(functional.to_tensor(image), mean, std)
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        out = torch.empty(1, 3, 24, 32, dtype=dtype, device=real_device)
        gpujpeg.decode(
            [JPEG],
            region=torch.tensor([[9, 3, 30, 43]]),
            size=(32, 24),
            flip=torch.tensor([True]),
            layout="CHW",
            dtype=dtype,
            mean=mean,
            std=std,
            out=out,
        )
        assert torch.equal(out[0].cpu(), expected.to(dtype))


def test_torchvisions_calls_need_only_another_import(torch, real_device):
    theirs = pytest.importorskip("torchvision.io")
    import gpujpeg.torch as ours

    data = [torch.tensor(list(jpeg), dtype=torch.uint8) for jpeg in (JPEG, photo(9, 9, mode="L"))]
    for options in ({}, {"mode": theirs.ImageReadMode.RGB}, {"apply_exif_orientation": True}):
        images = ours.decode_jpeg(data, device=real_device, **options)
        for image, expected in zip(images, theirs.decode_jpeg(data, **options), strict=True):
            assert str(image.device) == real_device
            assert torch.equal(image.cpu(), expected)
    with pytest.raises(gpujpeg.ArgumentError, match="a batch is a list"):
        ours.encode_jpeg(images[0][None])
    jpeg = ours.encode_jpeg(images[0], 90)
    assert torch.equal(jpeg.cpu(), theirs.encode_jpeg(images[0].cpu(), 90))


def test_torchcodecs_calls_need_only_another_import(torch, real_device, tmp_path):
    import gpujpeg.torch as ours

    upright = np.array(ImageOps.exif_transpose(opened(JPEG)))
    image = ours.decode_jpeg(JPEG, device=real_device)
    assert_same(image.permute(1, 2, 0).cpu(), upright)
    wide = ours.decode_jpeg(source=JPEG, mode="gray_alpha", output_dtype=torch.uint16)
    assert_same(wide[1:], np.full((1, 64, 48), 65535, np.uint16))
    file = io.BytesIO()
    ours.JpegEncoder(image).to_file_like(file, quality=60)
    ours.JpegEncoder(image).to_file(tmp_path / "a.jpg", quality=60)
    assert file.getvalue() == (tmp_path / "a.jpg").read_bytes() == saved(upright, quality=60)


@pytest.mark.parametrize("is_default", [True, False])
def test_slow_torch_kernels_do_not_race_us(torch, real_gpu, is_default):
    source = torch.from_numpy(PIXELS).to(real_gpu)
    tensor = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.default_stream() if is_default else torch.cuda.Stream()):
        torch.cuda._sleep(SLOW_CYCLES)
        tensor.copy_(source)
        assert gpujpeg.encode(tensor) == saved(PIXELS)

        torch.cuda._sleep(SLOW_CYCLES)
        tensor.zero_()
        assert torch.equal(gpujpeg.decode(JPEG, out=tensor), source)

        lent = torch.from_dlpack(gpujpeg.decode(JPEG, device=real_gpu))
        torch.cuda._sleep(SLOW_CYCLES)
        tensor.copy_(lent)
        del lent
        for seed in range(1, 20):
            gpujpeg.decode(photo(64, 48, seed), device=real_gpu)
        assert torch.equal(tensor, source)


@pytest.mark.parametrize("is_default", [True, False])
def test_slow_cupy_kernels_do_not_race_us(real_gpu, is_default):
    cupy = pytest.importorskip("cupy")
    late_copy = cupy.ElementwiseKernel(
        "uint8 x",
        "uint8 y",
        f"for (long long start = clock64(); clock64() - start < {SLOW_CYCLES};) {{}} y = x",
    )
    source = cupy.asarray(PIXELS)
    array, zeros = cupy.zeros_like(source), cupy.zeros_like(source)
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream.null if is_default else cupy.cuda.Stream(non_blocking=True):
        late_copy(source, array)
        assert gpujpeg.encode(array) == saved(PIXELS)

        late_copy(zeros, array)
        assert_same(gpujpeg.decode(JPEG, out=array).get(), PIXELS)

        copied = late_copy(cupy.from_dlpack(gpujpeg.decode(JPEG, device=real_gpu)))
        for seed in range(1, 20):
            gpujpeg.decode(photo(64, 48, seed), device=real_gpu)
        assert_same(copied.get(), PIXELS)


def test_slow_jax_work_does_not_race_us(real_device):
    jax = pytest.importorskip("jax")

    @jax.jit
    def late_copy(array):
        return jax.lax.fori_loop(0, 256 * 40, lambda _, each: each + 1, array)

    late = late_copy(jax.numpy.from_dlpack(gpujpeg.decode(JPEG, device=real_device)))
    for seed in range(1, 20):
        gpujpeg.decode(photo(64, 48, seed), device=real_device)
    assert gpujpeg.encode(late) == saved(PIXELS)
    with pytest.raises(gpujpeg.ArgumentError, match="not writable"):
        gpujpeg.decode(JPEG, out=late)
