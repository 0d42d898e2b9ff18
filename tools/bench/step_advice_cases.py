"""`ascendtool advise` on the store of a large profile, beside the import that makes that store."""
import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from case import Case, Input, Tool
from profile_cases import HUGE_PROFILE_CASES, PROFILE_CASES


@dataclass(frozen=True)
class StepAdviceCase:
    input: Input
    huge: bool = False

    def files(self, folder: Path) -> list[Path]:
        return [path for path in folder.glob("*/**/*") if path.is_file()]

    def tools(self, folder: Path, out: Path, arguments: argparse.Namespace) -> list[Tool]:
        binary, store = str(arguments.binary.resolve()), out.parent / "store"
        importing = [binary, "profile-import", str(folder), "--quiet", "-o"]
        subprocess.run([*importing, str(store)], check=True, stdout=subprocess.DEVNULL)
        runs = 1 if self.huge else arguments.runs
        return [Tool("ascendtool", [binary, "advise", str(store), "--json"], runs, out / "advice.json"),
                Tool("ascendtool profile-import", [*importing, str(out / "store")], runs)]

    def did_the_work(self, tool: Tool, folder: Path, out: Path) -> bool:
        return tool.stdout is None or bool(json.loads(tool.stdout.read_text())["advice"])


STEP_ADVICE_CASES: dict[str, Case] = {
    f"advise-{name}": StepAdviceCase(case.input) for name, case in PROFILE_CASES.items()
    if not name.endswith("-gz")
}
HUGE_STEP_ADVICE_CASES: dict[str, Case] = {
    f"advise-{name}": StepAdviceCase(case.input, huge=True) for name, case in HUGE_PROFILE_CASES.items()
}
