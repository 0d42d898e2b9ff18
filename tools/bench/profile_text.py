"""What the simulated profiles share of the text form of Ascend's PyTorch profiler."""
Event = dict[str, object]

OUTPUT_FOLDER = "ASCEND_PROFILER_OUTPUT"
NO_ID = 4294967295
VECTOR = "AI_VECTOR_CORE"
OVERLAP_LANES = ["Computing", "Communication", "Communication(Not Overlapped)", "Free"]
STEP_COLUMNS = ("Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
                "Communication(Not Overlapped and Exclude Receive),Preparing")


def microseconds(ns: int) -> str:
    """Exact, which a float of the time since 1970 is not."""
    return f"{ns // 1000}.{ns % 1000:03d}"


def metadata_event(kind: str, pid: int, tid: int, args: Event) -> Event:
    return {"name": kind, "pid": pid, "tid": tid, "args": args, "ph": "M"}


def csv_time(ns: int) -> str:
    """The profiler adds a tab, so that spreadsheets keep all the digits."""
    return microseconds(ns) + "\t"
