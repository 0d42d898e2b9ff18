# mypy: disable-error-code="import"
"""Small trained models of real architectures, as `transformers` saves them, and inputs for them."""

import functools
import json
import math
import os
import sysconfig
from pathlib import Path

import torch
import transformers

TOKENS = 64
PIXELS = 48
CLASSES = 16
os.environ["HF_DEACTIVATE_ASYNC_LOAD"] = "1"  # its threads do not survive a fork


@functools.cache
def corpus() -> torch.Tensor:
    """Python's own library, as bytes."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return torch.frombuffer(bytearray(b"".join(f.read_bytes() for f in files)), dtype=torch.uint8).long()


def texts(count: int, length: int, dice: torch.Generator) -> torch.Tensor:
    starts = torch.randint(len(corpus()) - length, (count, 1), generator=dice)
    return corpus()[starts + torch.arange(length)]


def images(count: int, dice: torch.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """A patch of stripes on coloured 1/f noise; the class is the stripes' angle and width."""

    def uniform(*shape: int) -> torch.Tensor:
        return torch.rand(count, *shape, generator=dice)

    labels = torch.randint(CLASSES, (count,), generator=dice)
    y, x = torch.meshgrid(*[torch.linspace(0, 1, PIXELS)] * 2, indexing="ij")
    angle, pitch = (labels % 8 * math.pi / 8).view(-1, 1, 1, 1), (40.0 + labels // 8 * 20).view(-1, 1, 1, 1)
    stripes = torch.sin(pitch * (x * angle.cos() + y * angle.sin()) + 6.3 * uniform(1, 1, 1))
    patch = torch.exp(-((x - uniform(1, 1, 1)) ** 2 + (y - uniform(1, 1, 1)) ** 2) / 0.2)
    frequency = torch.fft.fftfreq(PIXELS)
    falloff = 1 / (frequency[:, None] ** 2 + frequency**2).sqrt().clamp(min=1 / PIXELS)
    noise = torch.fft.ifft2(
        torch.fft.fft2(torch.randn(count, 3, PIXELS, PIXELS, generator=dice)) * falloff
    ).real
    return 0.7 * noise / noise.std() + stripes * patch * (1 + uniform(3, 1, 1)), labels


@functools.cache
def load(folder: Path, dtype: torch.dtype) -> torch.nn.Module:
    config = json.loads((folder / "config.json").read_text())
    experts = {"experts_implementation": "eager"} if "num_experts_per_tok" in config else {}
    architecture = getattr(transformers, config["architectures"][0])
    if (folder / "model.safetensors").exists():
        return architecture.from_pretrained(folder, dtype=dtype, **experts).eval()
    torch.manual_seed(0)  # untrained: large random weights, which amplify rounding as a very deep model does
    model = architecture(architecture.config_class.from_pretrained(folder))
    for weight in model.parameters():
        weight.data = weight.data.bfloat16().to(dtype)
    return model.eval()


def arguments(model: torch.nn.Module, seed: int) -> dict[str, torch.Tensor]:
    dice = torch.Generator().manual_seed(seed)
    if model.main_input_name == "pixel_values":
        return {"pixel_values": images(2, dice)[0].to(model.device, model.dtype)}
    return {"input_ids": texts(1, TOKENS, dice).to(model.device)}
