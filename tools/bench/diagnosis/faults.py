# mypy: disable-error-code="import"
"""Faulty kernels, faulty weights and int8 layers.

Import this before msprobe, so that it wraps the kernels made here.
"""

import random
from dataclasses import dataclass
from typing import Any, Callable

import torch
import torch.nn.functional as F
from torch import Tensor

KERNELS = [
    (F, name)
    for name in (
        "linear",
        "conv2d",
        "layer_norm",
        "batch_norm",
        "silu",
        "gelu",
        "relu",
        "hardtanh",
        "scaled_dot_product_attention",
    )
] + [(torch, "addmm")]
ANY_KERNEL = ("gain", "noise", "channel", "tail", "spikes")
WRONG_FORMULA = ("layer_norm", "batch_norm", "silu", "gelu", "scaled_dot_product_attention")
WEIGHTS = ("weight_drift", "weight_order")


@dataclass
class Fault:
    kind: str
    kernel: str
    modules: list[str]  # one call site, or every one of its sort
    size: float
    seed: int
    effect: float | None = None  # the relative change of the first tensor that it hits


class State:
    fault: Fault | None = None
    widen = False  # compute in float32 and round once, as another device's kernels might
    path: list[str] = []
    sites: dict[tuple[str, str], None] = {}


def distance(a: Tensor, b: Tensor) -> float:
    return float((a.double() - b.double()).norm() / b.double().norm().clamp(min=1e-30))


def spoil(y: Tensor, fault: Fault, channels_first: bool) -> Tensor:
    dice = torch.Generator().manual_seed(fault.seed)
    z = (y.movedim(1, -1) if channels_first else y).float().clone(memory_format=torch.contiguous_format)
    if fault.kind == "gain":
        z *= 1 + fault.size
    elif fault.kind == "noise":
        z += fault.size * z.square().mean().sqrt() * torch.randn(z.shape, generator=dice).to(z.device)
    elif fault.kind == "channel":
        channel = fault.seed % z.shape[-1]
        z[..., channel] = z[..., channel - 1]
    elif fault.kind == "tail":  # the last tile of the last row is never written
        z.view(-1, z.shape[-1])[-1, -16:] = 0
    elif fault.kind == "spikes":  # a race: one element in 2,000 holds another's value
        places = torch.randint(z.numel(), (2, max(1, z.numel() // 2000)), generator=dice).to(z.device)
        z.view(-1)[places[0]] = z.view(-1)[places[1]]
    return torch.empty_like(y).copy_(z.movedim(-1, 1) if channels_first else z)


def wrong_formula(
    name: str, kernel: Callable[..., Tensor], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Tensor:
    if name == "scaled_dot_product_attention":
        return kernel(*args, **dict(kwargs, scale=1.1 * (kwargs.get("scale") or args[0].shape[-1] ** -0.5)))
    if name in ("layer_norm", "batch_norm"):  # epsilon, their last argument
        variance = args[2].float().mean() if name == "batch_norm" else args[0].float().var()
        return kernel(*args[:-1], 0.05 * float(variance))
    x = args[0].float()
    return (x * torch.sigmoid(x * (1.1 if name == "silu" else 1.5))).to(args[0].dtype)


def run_kernel(
    name: str, kernel: Callable[..., Tensor], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Tensor:
    if not State.path:
        return kernel(*args, **kwargs)
    State.sites[State.path[-1], name] = None
    if State.widen:
        wide = [a.float() if isinstance(a, Tensor) and a.is_floating_point() else a for a in args]
        is_plain = not any(isinstance(v, Tensor) and v.is_floating_point() for v in kwargs.values())
        y = kernel(*wide, **kwargs).to(args[0].dtype) if is_plain else kernel(*args, **kwargs)
    else:
        y = kernel(*args, **kwargs)
    fault = State.fault
    if not fault or fault.kind in WEIGHTS or fault.kernel != name or State.path[-1] not in fault.modules:
        return y
    channels_first = y.dim() == 4 and name not in ("scaled_dot_product_attention", "linear", "layer_norm")
    z = (
        wrong_formula(name, kernel, args, kwargs)
        if fault.kind == "formula"
        else spoil(y, fault, channels_first)
    )
    if fault.effect is None:
        fault.effect = distance(z, y)
    return y.copy_(z)  # in-place kernels stay in place


def replace_kernel(owner: Any, name: str) -> None:
    kernel = getattr(owner, name)
    setattr(owner, name, lambda *args, **kwargs: run_kernel(name, kernel, args, kwargs))


for _owner, _name in KERNELS:
    replace_kernel(_owner, _name)


def follow(model: torch.nn.Module) -> None:
    def enter(path: str) -> Callable[..., None]:
        return lambda *_: State.path.append(path)

    def leave(*_: Any) -> None:
        State.path.pop()

    for path, module in model.named_modules():
        module.register_forward_pre_hook(enter(path))
        module.register_forward_hook(leave)


def spoil_weights(model: torch.nn.Module, fault: Fault) -> None:
    dice = torch.Generator().manual_seed(fault.seed)
    for path in fault.modules:
        weight = model.get_submodule(path).weight
        spoilt = weight.detach().float().clone()
        if fault.kind == "weight_drift":  # from another checkpoint
            spoilt += fault.size * spoilt.std() * torch.randn(spoilt.shape, generator=dice).to(spoilt.device)
        else:  # two blocks of rows changed places in conversion
            spoilt[:8] = spoilt[:8].roll(4, 0)
        fault.effect = fault.effect or distance(spoilt, weight.detach())
        model.get_submodule(path).weight = torch.nn.Parameter(spoilt.to(weight.dtype))


def draw(sites: list[tuple[str, str]], model: torch.nn.Module, size: float, dice: random.Random) -> Fault:
    kernel = dice.choice(sorted({k for _, k in sites}))
    path = dice.choice([p for p, k in sites if k == kernel])
    has_weight = kernel in ("linear", "conv2d", "addmm") and hasattr(model.get_submodule(path), "weight")
    kind = dice.choice(ANY_KERNEL + ("formula",) * 2 * (kernel in WRONG_FORMULA) + WEIGHTS * has_weight)
    role = path.rsplit(".", 1)[-1]
    everywhere = [p for p, k in sites if k == kernel and p.rsplit(".", 1)[-1] == role]
    return Fault(kind, kernel, everywhere if dice.random() < 1 / 3 else [path], size, dice.getrandbits(30))


def quantise(model: torch.nn.Module) -> None:
    """W8A8: int8 weights by output channel, and int8 inputs by token or, for convolutions, by tensor.

    The first layer stays as it is.
    """
    for module in [m for m in model.modules() if isinstance(m, (torch.nn.Linear, torch.nn.Conv2d))][1:]:
        weight = module.weight.detach().float()
        scale = weight.abs().amax(tuple(range(1, weight.dim())), keepdim=True).clamp(min=1e-12) / 127
        module.weight = torch.nn.Parameter((weight / scale).round().to(torch.int8), requires_grad=False)
        module.weight_scale = torch.nn.Parameter(scale, requires_grad=False)
        module.forward = int8_forward.__get__(module)


def int8_forward(module: Any, x: Tensor) -> Tensor:
    is_linear = isinstance(module, torch.nn.Linear)
    step = (x.abs().amax(-1, keepdim=True) if is_linear else x.abs().max()).float().clamp(min=1e-12) / 127
    rounded, weight = (x.float() / step).round() * step, module.weight * module.weight_scale
    bias = None if module.bias is None else module.bias.float()
    return (F.linear(rounded, weight, bias) if is_linear else module._conv_forward(rounded, weight, bias)).to(
        x.dtype
    )
