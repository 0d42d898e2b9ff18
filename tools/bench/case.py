"""What the benchmark needs to know of a case."""
import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Protocol

HERE = Path(__file__).resolve().parent
BINARY = HERE.parents[1] / "build/release/ascendtool"
DATA = HERE.parents[1] / "build/bench"
LOAD_ALL = "import json, sys; documents = [json.load(open(path)) for path in sys.argv[1:]]"


@dataclass(frozen=True)
class Input:
    name: str
    disk_gb: float
    memory_gb: float  # to write it, and for the tools that hold whole files
    writer: list[str]  # a script of this folder and its arguments, but for the last: the folder to fill
    last_file: str  # once it exists, the input is complete


@dataclass(frozen=True)
class Tool:
    name: str
    command: list[str]
    runs: int
    stdout: Optional[Path] = None  # keeps it; otherwise it is discarded


def json_load(files: list[Path], runs: int) -> Tool:
    return Tool("json.load", [sys.executable, "-c", LOAD_ALL, *map(str, files)], runs)


class Case(Protocol):
    @property
    def input(self) -> Input:
        ...

    def files(self, folder: Path) -> list[Path]:
        """Those of the input that the case has to read."""

    def tools(self, folder: Path, out: Path, arguments: argparse.Namespace) -> list[Tool]:
        """Ours first."""

    def did_the_work(self, tool: Tool, folder: Path, out: Path) -> bool:
        """A tool that can read no dump is fast too."""
