#!/usr/bin/env python3
"""Runs the product on five views of each run, and counts how often it names the faulty module.

It exits with 1 if a goal is missed.
"""

import argparse
import collections
import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# view: the least share of faults to be named right in each setting, the most to be named wrong, and the
# largest share of healthy runs to be accused
GOALS = {
    "mix": (0.97, 0.02, 0.01),
    "alone": (0.95, 0.02, 0.01),
    "modules": (0.9, 0.04, 0.02),
    "outputs": (0.8, 0.05, 0.02),
    "statistics": (0.0, 0.05, 0.02),
}
VIEWS = tuple(GOALS)


def module_of(node: str, parents: dict[str, Any]) -> str:
    while node and not node.startswith("Module."):
        node = parents.get(node) or ""
    return ".".join(node.split(".")[1:-3])


def without_files(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: without_files(v) for k, v in value.items() if k != "data_name"}
    return [without_files(v) for v in value] if isinstance(value, list) else value


def make_view(run: Path, view: str) -> Path:
    """`modules` is the level L0, and `statistics` the same without tensors. `outputs` has the outputs of the
    innermost modules as plain files, as a dump from a device does."""
    folder, tensors = run / view.replace("alone", "mix"), (run / "mix/dump_tensor_data").resolve()
    if folder.exists():
        return folder
    folder.mkdir()
    dump, parents = (json.loads((run / "mix" / name).read_text()) for name in ("dump.json", "construct.json"))
    dump["data"] = {name: node for name, node in dump["data"].items() if name.startswith("Module.")}
    parents = {name: parent for name, parent in parents.items() if name.startswith("Module.")}
    if view == "outputs":
        for order, name in enumerate(n for n in dump["data"] if n not in parents.values()):
            if (file := tensors / f"{name}.output.0.pt").exists():
                (folder / f"{name.replace('.', '-')}.0.{10**15 + order}.pt").hardlink_to(file)
        return folder
    dump["level"] = "L0"
    if view == "statistics":
        dump = dict(without_files(dump), task="statistics", dump_data_dir=None)
    else:
        (folder / "dump_tensor_data").mkdir()
        for file in tensors.glob("Module.*"):
            (folder / "dump_tensor_data" / file.name).hardlink_to(file)
    (folder / "dump.json").write_text(json.dumps(dump))
    (folder / "construct.json").write_text(json.dumps(parents))
    return folder


def judge(tool: Path, run: Path, view: str) -> dict[str, Any] | None:
    truth = json.loads((run / "truth.json").read_text())
    parents = json.loads((run / "mix/construct.json").read_text())
    culprit = truth["fault"] and truth["fault"]["modules"][0]
    inner = {
        module_of(parent, parents)
        for node, parent in parents.items()
        if node.startswith("Module.") and parent
    }
    if (view, truth["setting"]) == ("mix", "int8"):
        return None  # the two sides call other APIs
    if view == "outputs" and culprit in inner:
        return None  # no file holds the faulty tensor
    if view == "alone" and (
        truth["setting"] == "bf16-bf16" or (culprit and truth["fault"]["kind"].startswith("weight"))
    ):
        return None  # the same as bf16; only a golden shows a wrong weight
    flags = ("-m", "-g", "-out") if view == "outputs" else ("-tp", "-gp", "-o")
    with tempfile.TemporaryDirectory() as out:
        paths = (make_view(run, view), make_view(run.parent / truth["golden"], view), out)
        arguments = [
            str(x) for pair in zip(flags, paths) if (view, pair[0]) != ("alone", "-gp") for x in pair
        ]
        done = subprocess.run([tool, "compare", "--json", *arguments], capture_output=True, text=True)
    if done.returncode:
        outcome = "missed" if culprit else "false alarm"
        return dict(
            truth, run=str(run), view=view, outcome=outcome, suspected=False, error=done.stderr[-300:]
        )
    answer = json.loads(done.stdout)
    answer = answer if view == "outputs" else answer["results"][0]

    def place(node: str) -> str:
        return module_of(re.sub(r"\.0$", "", node).replace("-", ".") if view == "outputs" else node, parents)

    named = answer["first_divergence"]
    if not truth["fault"]:
        outcome = "false alarm" if named else "quiet"
    else:
        outcome = "missed" if not named else "right" if place(named) == culprit else "wrong"
    return dict(
        truth,
        run=str(run),
        view=view,
        outcome=outcome,
        named=named,
        verdict=answer["verdict"],
        suspected=outcome == "right" or culprit in map(place, answer["suspects"]),
    )


def table(results: list[dict[str, Any]]) -> str:
    groups = collections.defaultdict(list)
    for result in results:
        groups[VIEWS.index(result["view"]), result["setting"]].append(result)
    lines = [
        "| View | Setting | False alarms | Faults | Right | Wrong | Missed | Right or a suspect |",
        "|---" * 8 + "|",
    ]
    for (view, setting), group in sorted(groups.items()):
        count = collections.Counter(r["outcome"] for r in group)
        faulty = [r for r in group if r["fault"]]
        shares = [count["right"], count["wrong"], count["missed"], sum(r["suspected"] for r in faulty)]
        lines.append(
            f"| {VIEWS[view]} | {setting} | {count['false alarm']} of {len(group) - len(faulty)} "
            + f"| {len(faulty)} | "
            + " | ".join(f"{n / max(len(faulty), 1):.0%}" for n in shares)
            + " |"
        )
    return "\n".join(lines)


def missed_goals(results: list[dict[str, Any]]) -> list[str]:
    def share(outcome: str, group: list[dict[str, Any]]) -> float:
        return [r["outcome"] for r in group].count(outcome) / max(len(group), 1)

    missed = []
    for view, (right, wrong, accused) in GOALS.items():
        of_view = [r for r in results if r["view"] == view]
        if share("false alarm", [r for r in of_view if not r["fault"]]) > accused:
            missed.append(f"{view}: too many healthy runs are accused")
        for setting in sorted({r["setting"] for r in of_view if r["fault"]}):
            faulty = [r for r in of_view if r["fault"] and r["setting"] == setting]
            if share("right", faulty) < right or share("wrong", faulty) > wrong:
                missed.append(f"{view}, {setting}: too few faults are named right, or too many wrong")
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--views", nargs="+", default=VIEWS, choices=VIEWS)
    parser.add_argument("--details", type=Path, help="write each run's outcome here, as JSON")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    runs = sorted(truth.parent for truth in options.runs.glob("*/*/*/truth.json"))
    for golden in options.runs.glob("*/*/golden-*"):
        for view in options.views:
            make_view(golden, view)
    with ThreadPoolExecutor(options.jobs) as pool:
        judged = pool.map(lambda run: [judge(options.tool, run, view) for view in options.views], runs)
        results = [result for of_run in judged for result in of_run if result]
    if options.details:
        options.details.write_text(json.dumps(results))
    print(table(results))
    if failed := [r for r in results if "error" in r]:
        print(f"{len(failed)} commands failed, as misses or false alarms; the first: {failed[0]['error']}")
    if missed := missed_goals(results):
        raise SystemExit("\n".join(missed))


if __name__ == "__main__":
    main()
