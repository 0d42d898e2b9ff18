"""The column SignalToNoise: the golden's power over that of the error, in decibels."""
from typing import Any

import numpy as np
import numpy.typing as npt


def compare(target: npt.NDArray[np.float32], golden: npt.NDArray[np.float32], args: Any) -> tuple[str, str]:
    """Returns the cell, and a note for CompareFailReason. Options from `-a` are strings in `args`."""
    signal = np.square(golden, dtype=np.float64).sum()
    noise = np.square(target.astype(np.float64) - golden).sum()
    if noise == 0:
        return "inf", ""
    if signal == 0:
        return "NaN", "the golden is all zeros"
    decibels = 10 * np.log10(signal / noise)
    least = float(getattr(args, "least_db", "-inf"))
    return f"{decibels:.1f}", f"below {least:g} dB" if decibels < least else ""
