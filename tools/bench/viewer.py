#!/usr/bin/env python3
"""Times the answers of `ascendtool profile-view`, and its page in Chromium, and prints a Markdown table.

Inputs and their stores are written once and kept. The page is timed if src/web has had `npm ci`.
"""
import argparse
import json
import random
import shutil
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from case import BINARY, DATA, HERE, Input
from profile_cases import CLUSTER_4096, TRACE_100M, TRACE_1G
from run import prepare

Json = Any
Timings = dict[str, list[float]]

WEB = HERE.parents[1] / "src/web"
WIDTH = 2400  # what the page asks for on a screen of 1,920 pixels: its lanes, and a margin on each side
JSON_TYPE = "application/json"
VIEWPORTS = 200
COUNTERS = 16
CARDS = Input("cards-256", 0.2, 1, "make_cluster.py --ranks 256 --tp 8 --layers 4 --answer".split(),
              last_file="answer.json")
MEMORY = Input("memory-10m", 0.6, 1, ["make_memory.py"], last_file="answer.json")


class Server:
    def __init__(self, url: str) -> None:
        self.root, self.query = url.split("?")
        self.timings: Timings = {}

    def ask(self, route: str, request: Json, label: str = "") -> Json:
        url = f"{self.root}api/v1/{route}?{self.query}"
        message = urllib.request.Request(url, json.dumps(request).encode(), {"Content-Type": JSON_TYPE})
        start = time.perf_counter()
        with urllib.request.urlopen(message) as response:
            body = response.read()
        if label:
            self.timings.setdefault(label, []).append(1000 * (time.perf_counter() - start))
        return json.loads(body)


@contextmanager
def serving(binary: Path, store: Path) -> Iterator[Server]:
    command = [str(binary), "profile-view", str(store), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield Server(json.loads(process.stdout.readline())["url"])
        finally:
            process.terminate()


def spans(length_ns: int) -> Iterator[Json]:
    """The whole, and then anywhere at any zoom down to a millionth."""
    dice = random.Random(1)
    for share in [1.0] + [10 ** dice.uniform(-6, 0) for _ in range(VIEWPORTS - 1)]:
        start_ns = dice.uniform(0, 1 - share) * length_ns
        yield {"from_ns": start_ns, "to_ns": start_ns + share * length_ns}


def time_viewports(server: Server, _: Path) -> None:
    """With every lane expanded, and some counters: more than a screen holds."""
    card = server.ask("profile", {})["cards"][0]
    processes = server.ask("outlines", {"cards": [card["card"]]})[0]["processes"]
    rows = [{"kind": "slices", "lane": lane["lane"], "depth": depth}
            for process in processes for lane in process["lanes"] for depth in range(lane["depths"])]
    rows += [{"kind": "counter", "series": counter["series"]}
             for process in processes for counter in process["counters"]][:COUNTERS]
    for span in spans(card["timeline"]["last_ns"]):
        request = {"width": WIDTH, "rows": [{"card": card["card"], **row, **span} for row in rows]}
        server.ask("viewport", request, f"viewport of {len(rows)} rows")


def time_cluster(server: Server, _: Path) -> None:
    """The server reads the calls and links once, as it starts."""
    whole = {"cluster": 1}
    groups = server.ask("cluster/groups", whole, "wait for the first reading")
    for step in [None, *groups["steps"]]:
        server.ask("cluster", whole, "Summary")
        for kind in ("rank_times", "late_calls"):
            source = {"kind": kind, "rank": 7, "step": step, **whole}
            server.ask("table", {"source": source, "limit": 20_000}, "Summary")
        for group in [None, *sorted(groups["groups"], key=lambda one: -len(one["ranks"]))[:2]]:
            traffic = {"step": step, "group": group and group["group"], **whole}
            server.ask("cluster/matrix", traffic, "Communication")
            server.ask("table", {"source": {"kind": "rank_calls", **traffic}}, "Communication")
            if group:
                rows = {"ranks": group["ranks"][:40], "width": WIDTH, **traffic}
                server.ask("cluster/rows", rows, "Communication")
                server.ask("cluster/slowest", traffic, "Communication")


def time_memory(server: Server, folder: Path) -> None:
    request = {"card": 1, "width": WIDTH}
    whole = server.ask("memory", request, "first curve")
    allocated = next(curve for curve in whole["curves"] if curve["measure"] == "allocated")
    drawn = set(allocated["samples"][2::4])
    if lost := set(json.loads((folder / "answer.json").read_text())["peaks"]) - drawn:
        raise SystemExit(f"The curve has lost {len(lost)} peaks")
    for span in spans(whole["extent"]["to_ns"]):
        server.ask("memory", {**request, **span}, "later curves")


CASES: dict[str, tuple[Input, Callable[[Server, Path], None] | None, str]] = {
    # The last is what time-viewer.mjs does on the page.
    "trace-100m": (TRACE_100M, time_viewports, "zoom"),
    "trace-1g": (TRACE_1G, time_viewports, "zoom"),
    "trace-1g-flows": (TRACE_1G, None, "flows"),
    "cards-256": (CARDS, None, "scroll"),
    "cluster-4096": (CLUSTER_4096, time_cluster, ""),
    "memory-10m": (MEMORY, time_memory, ""),
}


def time_page(binary: Path, store: Path, gesture: str) -> Timings:
    chromium = shutil.which("chromium")
    if not gesture or not chromium or not (WEB / "node_modules").is_dir():
        return {}
    command = ["node", "scripts/time-viewer.mjs", str(binary), str(store), gesture, chromium]
    return dict(json.loads(subprocess.check_output(command, cwd=WEB)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; default: all")
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--data", type=Path, default=DATA,
                        help="keeps the inputs and stores, 3 GB; default: build/bench")
    arguments = parser.parse_args()
    binary, data = arguments.binary.resolve(), arguments.data.resolve()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"unknown case {unknown.pop()}; choose from {', '.join(CASES)}")
    print("| Case | What | Count | Median, ms | 99th percentile, ms | Longest, ms |")
    print("|---|---|--:|--:|--:|--:|")
    for name in arguments.cases or CASES:
        wanted, time_answers, gesture = CASES[name]
        folder, store = prepare(wanted, data), data / f"{wanted.name}.store"
        subprocess.run([binary, "profile-import", folder, "-o", store, "--quiet"], check=True,
                       stdout=subprocess.DEVNULL)
        timings = time_page(binary, store, gesture)
        if time_answers:
            with serving(binary, store) as server:
                time_answers(server, folder)
            timings |= server.timings
        for label, times in timings.items():
            figures = [statistics.median(times), sorted(times)[len(times) * 99 // 100], max(times)]
            print(f"| {name} | {label} | {len(times)} |", *(f"{ms:.1f} |" for ms in figures), flush=True)


if __name__ == "__main__":
    main()
