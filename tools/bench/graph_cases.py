"""Framework dumps: `graph-visualize` beside Python's mere loading of them, and the replay of `compare`."""
import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from case import Case, Input, Tool, json_load

SUMMARY_BYTES = 1 << 16  # in graph.json, what comes before the nodes


@dataclass(frozen=True)
class GraphCase:
    input: Input
    beside_json_load: bool = False
    suggests: bool = False

    def files(self, folder: Path) -> list[Path]:
        return sorted(folder.glob("*/*.json"))

    def tools(self, folder: Path, out: Path, arguments: argparse.Namespace) -> list[Tool]:
        product = [str(arguments.binary.resolve()), "graph-visualize", "-tp", f"{folder}/target",
                   "-gp", f"{folder}/golden", "-o", str(out)]
        tools = [Tool("ascendtool", [*product, "-lm", f"{folder}/mapping.yaml"], arguments.runs)]
        if self.suggests:
            suggesting = [*product, "--suggest-mapping", f"{out}/mapping.yaml"]
            tools.append(Tool("ascendtool --suggest-mapping", suggesting, arguments.runs))
        if self.beside_json_load:
            tools.append(json_load(self.files(folder), arguments.runs))
        return tools

    def did_the_work(self, tool: Tool, folder: Path, out: Path) -> bool:
        if tool.name == "json.load":
            return True
        answer = json.loads((folder / "answer.json").read_text())
        # Loading all of it would raise this script's memory, which is the floor of every peak measured.
        with (out / "graph.json").open() as file:
            summary = "".join(file.read(SUMMARY_BYTES).split())
        return (f'"first_divergence":"{answer["first_divergence"]}"' in summary
                and f'"not_compared":{answer["unmatched"]},' in summary)


@dataclass(frozen=True)
class ReplayCase:
    input: Input

    def files(self, folder: Path) -> list[Path]:
        return sorted(folder.glob("dump_tensor_data/*"))

    def tools(self, folder: Path, out: Path, arguments: argparse.Namespace) -> list[Tool]:
        alone = [str(arguments.binary.resolve()), "compare", "-tp", str(folder), "-o", str(out)]
        return [Tool("ascendtool", alone, arguments.runs)]

    def did_the_work(self, tool: Tool, folder: Path, out: Path) -> bool:
        return any("the error starts here" in table.read_text() for table in out.glob("replay_result_*.csv"))


def dumps(name: str, nodes: int, disk_gb: float, memory_gb: float) -> Input:
    writer = ["make_framework_dumps.py", "--nodes", str(nodes)]
    return Input(name, disk_gb, memory_gb, writer, last_file="answer.json")


LANGUAGE_MODEL = dumps("graph", nodes=100_000, disk_gb=0.3, memory_gb=2)
GRAPH_CASES: dict[str, Case] = {
    "replay": ReplayCase(Input("replay", 0.9, 2, ["make_linear_dump.py"], last_file="construct.json")),
    "graph": GraphCase(LANGUAGE_MODEL, beside_json_load=True),
    "graph-suggest": GraphCase(LANGUAGE_MODEL, suggests=True),
    "graph-10x": GraphCase(dumps("graph-10x", nodes=1_000_000, disk_gb=2.5, memory_gb=6)),
}
