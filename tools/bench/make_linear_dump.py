#!/usr/bin/env python3
"""Writes an msprobe tensor dump of four large bfloat16 products. The last tile of the last one is zero."""
import argparse
import shutil
from pathlib import Path

import numpy as np

from diagnosis.simulated_dump import Dumper, Tensor, rounded

TOKENS, WIDTH, INNER, CALLS = 4096, 4096, 11008, 4
DISTINCT_ROWS = 16  # The others repeat these, as a NumPy without a fast BLAS would need many minutes.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    shutil.rmtree(folder / "dump_tensor_data", ignore_errors=True)
    dumper = Dumper(folder)
    dice = np.random.default_rng(1)
    for call in range(CALLS):
        given = rounded(dice.standard_normal((DISTINCT_ROWS, WIDTH), dtype=np.float32), "bfloat16")
        weight = rounded(dice.standard_normal((INNER, WIDTH), dtype=np.float32) / 64, "bfloat16")
        output = np.tile(given.values @ weight.values.T, (TOKENS // DISTINCT_ROWS, 1))
        given = Tensor(np.tile(given.values, (1, TOKENS // DISTINCT_ROWS, 1)), given.dtype)
        if call == CALLS - 1:
            output[-1, -16:] = 0
        dumper.api("Functional.linear", [given, weight, None], rounded(output[None], "bfloat16"))
    dumper.finish()


if __name__ == "__main__":
    main()
