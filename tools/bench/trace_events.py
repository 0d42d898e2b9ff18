"""The processes of a large simulated trace, and the events of one step with placeholders for what varies."""
import collections
import json
from typing import NamedTuple, Optional

from profile_text import OVERLAP_LANES, Event, metadata_event

PYTHON, MAIN_TID, BACKWARD_TID, QUEUE_TID = 41000, 41000, 41077, 41032
COMPUTE_STREAM, COMMUNICATION_STREAM, PLANES = 2, 4, 8
SORT_INDEX = {"CANN": 7, "Ascend Hardware": 13, "AI Core Freq": 14, "HCCL": 15, "HBM": 17, "LLC": 18,
              "NPU MEM": 19, "Stars Soc Info": 20, "Acc PMU": 21, "QoS": 22, "Overlap Analysis": 23}
PID = {name: (PYTHON << 10) + (order << 5) for name, order in SORT_INDEX.items()}
# A real trace is not in order of time: each of these parts covers the whole capture.
SECTIONS = ["cpu_op", "enqueue", "dequeue", "fwdbwd", "python", "cann", "async_npu"]

# Placeholders that become text,
START, SERIAL_TEXT, STEP = "<ts>", "<t>", "<s>"
# and those that become numbers, and lose their quotes.
DURATION, SERIAL, END_NS, VALUE = "<dur>", "<n>", "<e>", "<v>"


class Span(NamedTuple):
    start_ns: int
    end_ns: int


class Point(NamedTuple):
    pid: int
    tid: int
    ns: int


class Flow(NamedTuple):
    name: str
    category: str
    id: str
    start_section: str
    end_section: str


class Planned(NamedTuple):
    text: str
    span: Span
    serial: int
    limit: float  # of VALUE, which also takes its type


class StepEvents:
    def __init__(self) -> None:
        self.sections: dict[str, list[Planned]] = {name: [] for name in SECTIONS}
        self.phases: collections.Counter[object] = collections.Counter()
        self.serials = 0

    def new_serial(self) -> int:
        self.serials += 1
        return self.serials

    def add(self, section: str, event: Event, span: Span, serial: int = 0, limit: float = 0) -> None:
        self.phases[event["ph"]] += 1
        self.sections[section].append(Planned(json.dumps(event), span, serial, limit))

    def add_host_slice(self, section: str, name: str, tid: int, span: Span, args: Event,
                       serial: int = 0) -> None:
        category = "python_function" if section == "python" else section
        self.add(section, {"ph": "X", "name": name, "pid": PYTHON, "tid": tid, "ts": START, "dur": DURATION,
                           "cat": category, "args": args}, span, serial)

    def add_cann_slice(self, process: str, name: str, tid: int, span: Span, args: Optional[Event] = None,
                       serial: int = 0, limit: float = 0) -> None:
        event = {"name": name, "pid": PID[process], "tid": tid, "ts": START, "dur": DURATION}
        self.add("cann", {**event, **({"args": args} if args else {}), "ph": "X"}, span, serial, limit)

    def add_flow(self, flow: Flow, start: Point, end: Point, serial: int = 0) -> None:
        for phase, section, point in (("s", flow.start_section, start), ("f", flow.end_section, end)):
            event = {"ph": phase, "bp": "e", "name": flow.name, "id": flow.id, "pid": point.pid,
                     "tid": point.tid, "ts": START, "cat": flow.category}
            self.add(section, event, Span(point.ns, end.ns if flow.id == END_NS else point.ns), serial)


def process_metadata(pid: int, name: str, order: int, threads: dict[int, str]) -> list[str]:
    label = "CPU" if name in ("Python", "CANN") else "NPU"
    events: list[tuple[str, int, Event]] = [
        ("process_name", 0, {"name": name}), ("process_labels", 0, {"labels": label}),
        ("process_sort_index", 0, {"sort_index": order})]
    for tid, thread in threads.items():
        events += [("thread_name", tid, {"name": thread}), ("thread_sort_index", tid, {"sort_index": tid})]
    return [json.dumps(metadata_event(kind, pid, tid, args)) for kind, tid, args in events]


def metadata() -> dict[str, list[str]]:
    """By the section that it precedes: real traces have it in mid-file."""
    host_threads = {tid: f"Thread {tid}" for tid in (MAIN_TID, BACKWARD_TID, QUEUE_TID)}
    threads = {
        "CANN": {QUEUE_TID: host_threads[QUEUE_TID]},
        "Ascend Hardware": {stream: f"Stream {stream}" for stream in (COMPUTE_STREAM, COMMUNICATION_STREAM)},
        "HCCL": {0: "Group 0 Communication", **{plane + 1: f"Plane {plane}" for plane in range(PLANES)}},
        "Overlap Analysis": dict(enumerate(OVERLAP_LANES)),
    }
    return {"fwdbwd": process_metadata(PYTHON, "Python", 0, host_threads),
            "cann": [line for name, order in SORT_INDEX.items()
                     for line in process_metadata(PID[name], name, order, threads.get(name, {}))]}
