"""A simulated rank's trace_view.json."""
import json
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

from cluster_job import Kernel, Rank, Task
from profile_text import NO_ID, OVERLAP_LANES, Event, metadata_event, microseconds

STREAM = 2


class Lane(NamedTuple):
    pid: int
    tid: int


def process_ids(rank: Rank) -> dict[str, int]:
    """CANN packs the host's pid, a sort index and the device, which is 31 for the host."""
    def packed(order: int, device: int = rank.device) -> int:
        return rank.pid << 10 | order << 5 | device

    return {"CANN": packed(7, 31), "Ascend Hardware": packed(13), "AI Core Freq": packed(14),
            "Communication": packed(15), "Overlap Analysis": packed(23), "Python": rank.pid}


def span(name: str, lane: Lane, start_ns: int, dur_ns: int, args: Optional[Event] = None) -> Event:
    return {"ph": "X", "name": name, **lane._asdict(), "ts": microseconds(start_ns), "dur": dur_ns / 1000,
            "args": args or {}}


def flow(category: str, flow_id: object, start: tuple[Lane, int], end: tuple[Lane, int]) -> list[Event]:
    return [{"ph": phase, "bp": "e", "name": category, "id": flow_id, **lane._asdict(),
             "ts": microseconds(ns), "cat": category} for phase, (lane, ns) in (("s", start), ("f", end))]


def task_events(rank: Rank, number: int, task: Task) -> Iterator[Event]:
    """The task on the device, and the calls that launched it."""
    pids, start_ns = process_ids(rank), task.start_ns
    cann, python = Lane(pids["CANN"], rank.pid), Lane(pids["Python"], rank.pid)
    if isinstance(task, Kernel):
        name, kind, lane = task.operator.name, task.operator.type, Lane(pids["Ascend Hardware"], STREAM)
    else:
        name, kind, lane = task.name, task.type, Lane(pids["Communication"], rank.groups.index(task.group))
    yield span(name, lane, start_ns, task.dur_ns, {"Model Id": NO_ID, "connection_id": number})
    yield span("Node@launch", cann, start_ns - 6000, 4000)
    yield from flow("HostToDevice", str(number), (cann, start_ns - 5000), (lane, start_ns))
    yield span("aten::" + kind, python, start_ns - 11000, 9500)
    yield from flow("async_npu", start_ns, (python, start_ns - 11000), (lane, start_ns))


def overlap_events(rank: Rank, task: Task, free_since_ns: int) -> Iterator[Event]:
    def overlap(name: str, start_ns: int, dur_ns: int) -> Event:
        lane = Lane(process_ids(rank)["Overlap Analysis"], OVERLAP_LANES.index(name))
        return span(name, lane, start_ns, dur_ns)

    if free_since_ns < task.start_ns:
        yield overlap("Free", free_since_ns, task.start_ns - free_since_ns)
    is_kernel = isinstance(task, Kernel)
    for name in ["Computing"] if is_kernel else ["Communication", "Communication(Not Overlapped)"]:
        yield overlap(name, task.start_ns, task.dur_ns)


def name_events(rank: Rank) -> Iterator[Event]:
    def naming(kind: str, pid: int, tid: int, name: str) -> Event:
        return metadata_event(kind, pid, tid, {"name": name})

    pids = process_ids(rank)
    for name, pid in pids.items():
        yield naming("process_name", pid, 0, name)
    yield naming("thread_name", pids["Ascend Hardware"], STREAM, f"Stream {STREAM}")
    for tid, group in enumerate(rank.groups):
        yield naming("thread_name", pids["Communication"], tid, f"Group {group.id} Communication")
    for tid, name in enumerate(OVERLAP_LANES):
        yield naming("thread_name", pids["Overlap Analysis"], tid, name)


def events(rank: Rank) -> Iterator[Event]:
    tasks = rank.tasks()
    free_since_ns = tasks[0].start_ns
    for number, task in enumerate(tasks):
        yield from task_events(rank, number, task)
        yield from overlap_events(rank, task, free_since_ns)
        free_since_ns = task.start_ns + task.dur_ns
    for start_ns in rank.step_starts_ns.values():
        yield {"name": "AI Core Freq", "ts": microseconds(start_ns), "pid": process_ids(rank)["AI Core Freq"],
               "tid": 0, "args": {"MHz": 1800}, "ph": "C"}
    yield from name_events(rank)


def write_timeline(output: Path, rank: Rank) -> None:
    (output / "trace_view.json").write_text(json.dumps(list(events(rank))))
