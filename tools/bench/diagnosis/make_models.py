#!/usr/bin/env python3
# mypy: disable-error-code="import"
"""Makes the study's small models, and trains each for a minute or two on a CPU.

A model needs training because its errors then behave as in a real one. A folder without weights stands for
an untrained model, which amplifies rounding as a very deep one does.
"""

import argparse
from pathlib import Path
from typing import Any

import models
import torch
import transformers

TEXT = {"vocab_size": 256, "max_position_embeddings": 128, "use_cache": False}
TOKEN_IDS = {"bos_token_id": 1, "eos_token_id": 2}
PICTURES = {"image_size": models.PIXELS, "num_labels": models.CLASSES}


def layers(count: int, width: int, heads: int) -> dict[str, int]:
    return {
        "num_hidden_layers": count,
        "hidden_size": width,
        "num_attention_heads": heads,
        "intermediate_size": width * 5 // 2,
    }


GROUPED = {"num_key_value_heads": 2, "head_dim": 32}
EXPERTS = {"num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 64, "norm_topk_prob": True}
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "llama": ("LlamaForCausalLM", TEXT | layers(12, 128, 4) | GROUPED),
    "llama-untrained": ("LlamaForCausalLM", TEXT | layers(24, 64, 2) | GROUPED | {"initializer_range": 0.22}),
    "qwen2-untrained": (
        "Qwen2ForCausalLM",
        TEXT | layers(12, 128, 4) | GROUPED | {"initializer_range": 0.12},
    ),
    "qwen3-moe": ("Qwen3MoeForCausalLM", TEXT | layers(6, 128, 4) | GROUPED | EXPERTS),
    "gpt2": ("GPT2LMHeadModel", TEXT | TOKEN_IDS | layers(12, 96, 3) | {"activation_function": "gelu"}),
    "gpt-neox": ("GPTNeoXForCausalLM", TEXT | layers(8, 96, 3)),
    "bert": ("BertForMaskedLM", TEXT | layers(8, 96, 3)),
    "vit": ("ViTForImageClassification", PICTURES | layers(8, 96, 3) | {"patch_size": 8}),
    "resnet": (
        "ResNetForImageClassification",
        PICTURES | {"embedding_size": 16, "hidden_sizes": [64, 96, 128, 256]},
    ),
    "mobilenet-v2": ("MobileNetV2ForImageClassification", PICTURES | {"depth_multiplier": 0.35}),
    "convnext": (
        "ConvNextForImageClassification",
        PICTURES | {"hidden_sizes": [24, 48, 96, 128], "depths": [2, 2, 4, 2], "layer_scale_init_value": 0.1},
    ),
    # No rule was tuned on these two, so they show how the rules carry over to other architectures.
    "starcoder2": ("Starcoder2ForCausalLM", TEXT | TOKEN_IDS | layers(8, 128, 4) | GROUPED),
    "focalnet": (
        "FocalNetForImageClassification",
        PICTURES | {"embed_dim": 16, "hidden_sizes": [16, 32, 64, 128], "depths": [1, 2, 2, 1]},
    ),
}


def batch(model: Any, dice: torch.Generator) -> dict[str, torch.Tensor]:
    if model.main_input_name == "pixel_values":
        pictures, labels = models.images(24, dice)
        return {"pixel_values": pictures, "labels": labels}
    tokens = models.texts(8, models.TOKENS, dice)
    if not type(model).__name__.endswith("MaskedLM"):
        return {"input_ids": tokens, "labels": tokens}
    hidden = torch.rand(tokens.shape, generator=dice) < 0.2
    return {"input_ids": tokens.masked_fill(hidden, 3), "labels": tokens.masked_fill(~hidden, -100)}


def train(model: Any, steps: int) -> float:
    dice = torch.Generator().manual_seed(0)
    optimiser = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1.5e-3, total_steps=steps)
    for _ in range(steps):
        loss = model(**batch(model, dice)).loss
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
    return float(loss.detach())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--models", nargs="+", default=list(MODELS), choices=MODELS)
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    for name in options.models:
        class_name, settings = MODELS[name]
        architecture = getattr(transformers, class_name)
        config = architecture.config_class(architectures=[class_name], **settings)
        if name.endswith("-untrained"):
            config.save_pretrained(options.out / name)
            continue
        torch.manual_seed(0)
        model = architecture(config).train()
        print(f"{name}: the last loss is {train(model, options.steps):.2f}")
        model.to(torch.bfloat16).save_pretrained(options.out / name)


if __name__ == "__main__":
    main()
