"""One training step on a nominal clock, with the mix of events and order of keys of a Level1 trace."""
import itertools
import random
from typing import NamedTuple

from profile_text import NO_ID, OVERLAP_LANES, VECTOR, Event
from trace_events import (BACKWARD_TID, COMMUNICATION_STREAM, COMPUTE_STREAM, END_NS, MAIN_TID, PID, PLANES,
                          PYTHON, QUEUE_TID, SERIAL, SERIAL_TEXT, START, STEP, VALUE, Flow, Point, Span,
                          StepEvents)

FORWARD_OPERATORS, BACKWARD_OPERATORS, COLLECTIVES, TASKS_PER_COLLECTIVE = 96, 64, 4, 74
OPERATORS = [  # ATen's name, kernel type, core
    ("matmul", "MatMulV2", "AI_CORE"), ("add", "Add", VECTOR), ("mul", "Mul", VECTOR),
    ("softmax", "SoftmaxV2", VECTOR), ("layer_norm", "LayerNormV3", VECTOR), ("gelu", "Gelu", VECTOR),
    ("bmm", "BatchMatMulV2", "AI_CORE"), ("copy_", "Cast", VECTOR), ("convolution", "Conv2D", "AI_CORE"),
    ("transpose", "Transpose", VECTOR), ("attention", "FlashAttentionScore", "MIX_AIC"),
    ("index_put_", "IndexPut", "AI_CPU"),
]
COUNTERS: list[tuple[str, list[str], str, int, float]] = [  # process, names, argument, samples, limit
    ("Acc PMU", ["read_bandwidth", "write_bandwidth", "read_ost", "write_ost"], "value", 688, 7),
    ("QoS", ["QoS OTHERS"], "value", 1405, 4000),
    ("HBM", [f"HBM {i}/Read" for i in range(4)], "Read(MB/s)", 13, 90000.0),
    ("HBM", [f"HBM {i}/Write" for i in range(4)], "Write(MB/s)", 13, 60000.0),
    ("LLC", ["LLC 0 Read/Throughput", "LLC 1 Read/Throughput"], "Throughput(MB/s)", 13, 900.0),
    ("LLC", ["LLC 0 Read/Hit Rate", "LLC 1 Read/Hit Rate"], "Hit Rate(%)", 13, 1.0),
    ("NPU MEM", [f"{who}/{kind}" for who in ("APP", "Device") for kind in ("DDR", "HBM", "Memory")],
     "KB", 14, 3e7),
    ("Stars Soc Info", ["Mata Bw Level"], "Mata Bw Level", 16, 7),
    ("Stars Soc Info", ["L2 Buffer Bw Level"], "L2 Buffer Bw Level", 16, 7),
    ("AI Core Freq", ["AI Core Freq"], "MHz", 2, 1800),
]
FRAMES = [f"pkg{i % 9}/layers/block_{i % 61}.py({17 + 3 * i}): stage_{i % 97}" for i in range(410)]
NESTED_FRAMES = 7
CALL_ARGS: Event = {"Sequence number": -1, "Fwd thread id": 0}

FORWARD_TO_BACKWARD = Flow("fwdbwd", "fwdbwd", SERIAL, "fwdbwd", "fwdbwd")
THROUGH_QUEUE = Flow("enqueue_to_dequeue", "async_task_queue", SERIAL, "enqueue", "dequeue")
HOST_TO_DEVICE = Flow("HostToDevice" + SERIAL_TEXT, "HostToDevice", SERIAL_TEXT, "cann", "cann")
TORCH_TO_NPU = Flow("torch_to_npu", "async_npu", END_NS, "async_npu", "async_npu")  # ids above 2**53


class Call(NamedTuple):
    """Of an operator, in PyTorch."""
    number: int
    aten: str
    shape: str
    tid: int
    span: Span

    @property
    def api(self) -> str:
        return "aclnn" + self.aten.strip("_").title().replace("_", "")

    @property
    def api_start_ns(self) -> int:
        return self.span.start_ns + 80_000


class KernelRow(NamedTuple):
    span: Span
    serial: int
    before_times: str
    after_times: str


def call_stack(call: Call) -> Event:
    if call.tid != MAIN_TID:
        return {}
    frames = FRAMES[call.number % 50 * 4:][:4] + FRAMES[-9:]
    return {"Call stack": ";\r\n".join("/opt/env/lib/python3.9/site-packages/" + frame for frame in frames)}


class StepPlan:
    def __init__(self, seed: int) -> None:
        self.events = StepEvents()
        self.kernels: list[KernelRow] = []
        self.overlap: dict[str, list[Span]] = {lane: [] for lane in OVERLAP_LANES}
        self._random = random.Random(seed)
        self._host_ns = self._compute_ns = self._communication_ns = 10_000
        self._forward_starts_ns: list[int] = []
        for number in range(FORWARD_OPERATORS + BACKWARD_OPERATORS):
            self._plan_operator(number)
        self._plan_overlap()
        self.end_ns = max(self._host_ns, self._compute_ns, self._communication_ns) + 10_000
        self.events.add_host_slice("cpu_op", "ProfilerStep#" + STEP, MAIN_TID, Span(0, self.end_ns),
                                   CALL_ARGS)
        self._plan_counters()
        self.events.sections["cann"].sort(key=lambda event: event.span.start_ns)

    def _plan_operator(self, number: int) -> None:
        is_forward = number < FORWARD_OPERATORS
        aten, kernel, core = self._random.choice(OPERATORS)
        shape = f"{self._random.choice((8, 32))},{self._random.choice((512, 2048))},{64 << number % 6}"
        start_ns = self._host_ns
        self._host_ns += self._random.randint(300_000, 700_000)
        call = Call(number, aten, shape, MAIN_TID if is_forward else BACKWARD_TID,
                    Span(start_ns + 40_000, self._host_ns - 60_000))
        self._plan_call(call)
        if is_forward:
            self._forward_starts_ns.append(call.span.start_ns)
            self._plan_python_frames(start_ns, self._host_ns - 20_000)
        elif number % 7 < 3:
            self.events.add_flow(FORWARD_TO_BACKWARD, Point(PYTHON, MAIN_TID, self._forward_starts_ns.pop()),
                                 Point(PYTHON, call.tid, call.span.start_ns), self.events.new_serial())
        launch_ns = self._plan_queue(call)
        self._plan_kernel(call, kernel, core, launch_ns)
        if number % 10 < 3:
            self._plan_kernel(call, "TransData", VECTOR, launch_ns + 20_000)
        if not is_forward and number % (BACKWARD_OPERATORS // COLLECTIVES) == 0:
            self._plan_collective(call, launch_ns + 40_000)

    def _plan_call(self, call: Call) -> None:
        shaped = CALL_ARGS | {"Input Dims": f"{call.shape};\r\n{call.shape};\r\n",
                              "Input type": "c10::Half;\r\nc10::Half;\r\nScalar"}
        stack = call_stack(call)
        start, end = call.span
        slices = [(f"aten::{call.aten}", call.span, shaped | stack),
                  (f"aten::_{call.aten}", Span(start + 9_000, end - 9_000), shaped | stack),
                  ("aten::empty", Span(start + 20_000, start + 50_000), shaped),
                  ("empty_tensor", Span(start + 25_000, start + 45_000), CALL_ARGS),
                  (call.api, Span(call.api_start_ns, start + 130_000), CALL_ARGS | stack)]
        if call.number % 8 < 3:
            slices.append(("aten::as_strided", Span(start + 60_000, start + 70_000), shaped | stack))
        for name, span, args in slices:
            self.events.add_host_slice("cpu_op", name, call.tid, span, args)

    def _plan_python_frames(self, start_ns: int, end_ns: int) -> None:
        nested = [Span(start_ns + 1000 * depth, end_ns - 1000 * depth) for depth in range(NESTED_FRAMES)]
        leaves = [Span(start_ns + 10_000 + 4000 * i, start_ns + 12_500 + 4000 * i) for i in range(6)]
        parent = 0
        for span in nested + leaves:
            serial = self.events.new_serial()
            self.events.add_host_slice("python", self._random.choice(FRAMES), MAIN_TID, span,
                                       {"Python id": SERIAL, "Python parent id": parent}, serial)
            if span in nested:
                parent = serial

    def _plan_queue(self, call: Call) -> int:
        """Enqueue, dequeue and the CANN calls under it. Returns the time of the first launch."""
        serial = self.events.new_serial()
        put, taken = call.api_start_ns + 10_000, call.api_start_ns + 35_000
        args: Event = {"correlation_id": SERIAL}
        self.events.add_host_slice("enqueue", "Enqueue", call.tid, Span(put, put + 11_000), args, serial)
        self.events.add_host_slice("dequeue", "Dequeue@" + call.api, QUEUE_TID, Span(taken, taken + 110_000),
                                   args, serial)
        self.events.add_flow(THROUGH_QUEUE, Point(PYTHON, call.tid, put), Point(PYTHON, QUEUE_TID, taken),
                             serial)
        self._plan_api("AscendCL", call.api + "GetWorkspaceSize", Span(taken + 2_000, taken + 12_000))
        self._plan_api("AscendCL", call.api, Span(taken + 15_000, taken + 100_000))
        self._plan_api("AscendCL", "aclrtGetStreamAttribute", Span(taken + 17_000, taken + 19_000))
        return taken + 25_000

    def _plan_api(self, level: str, name: str, span: Span) -> int:
        serial = self.events.new_serial()
        args = {"Thread Id": QUEUE_TID, "Mode": "ACL_NN", "level": "acl" if level == "AscendCL" else "node",
                "id": name, "item_id": "0", "connection_id": SERIAL}
        self.events.add_cann_slice("CANN", f"{level}@{name}", QUEUE_TID, span, args, serial)
        return serial

    def _plan_launch(self, call: Call, launch_ns: int, task: Point) -> int:
        """The launch, and both flows that end at the task. Returns the serial number that they share."""
        serial = self._plan_api("Node", "launch", Span(launch_ns, launch_ns + 12_000))
        self.events.add_flow(HOST_TO_DEVICE, Point(PID["CANN"], QUEUE_TID, launch_ns), task, serial)
        self.events.add_flow(TORCH_TO_NPU, Point(PYTHON, call.tid, call.api_start_ns), task)
        return serial

    def _plan_task(self, name: str, task_type: str, stream: int, span: Span, serial: int) -> None:
        args = {"Model Id": NO_ID, "Task Type": task_type, "Physic Stream Id": stream, "Task Id": SERIAL,
                "Batch Id": 0, "Subtask Id": NO_ID, "connection_id": SERIAL}
        self.events.add_cann_slice("Ascend Hardware", name, stream, span, args, serial)

    def _plan_kernel(self, call: Call, kernel: str, core: str, launch_ns: int) -> None:
        start_ns = max(self._compute_ns, launch_ns + 30_000) + self._random.randint(1_000, 3_000)
        self._compute_ns = start_ns + int(self._random.lognormvariate(11, 1.1)) + 1_500
        span, name = Span(start_ns, self._compute_ns), f"{call.api}_{kernel}_{kernel}"
        serial = self._plan_launch(call, launch_ns, Point(PID["Ascend Hardware"], COMPUTE_STREAM, start_ns))
        self._plan_task(name, core, COMPUTE_STREAM, span, serial)
        self.overlap["Computing"].append(span)
        tensors = f'"""{call.shape}""",FLOAT16,ND'
        self.kernels.append(KernelRow(span, serial, f"{COMPUTE_STREAM},{name},{kernel},dynamic,{core}",
                                      f"24,{tensors},{tensors}"))

    def _plan_collective(self, call: Call, launch_ns: int) -> None:
        start_ns = next_ns = max(self._communication_ns, launch_ns + 30_000) + 4_567
        serial = self._plan_launch(call, launch_ns, Point(PID["HCCL"], 0, start_ns))
        for number in range(TASKS_PER_COLLECTIVE):
            self._communication_ns = self._plan_collective_task(number, next_ns, serial)
            next_ns = self._communication_ns + 700
        span, name = Span(start_ns, self._communication_ns), f"hcom_allReduce__{call.number}_{STEP}_1"
        args = {"connection_id": SERIAL, "model id": NO_ID, "data_type": "FP32", "alg_type": "MESH-RING",
                "count": 4097000}
        self.events.add_cann_slice("HCCL", name, 0, span, args, serial)
        self.overlap["Communication"].append(span)
        self.kernels.append(KernelRow(span, serial, f"N/A,{name},hcom_allReduce_,N/A,HCCL", "0" + ",N/A" * 6))

    def _plan_collective_task(self, number: int, start_ns: int, serial: int) -> int:
        """Returns its end."""
        name = self._random.choice(("Reduce_Inline", "Memcpy", "Notify_Wait", "Notify_Record"))
        size = 0 if name.startswith("Notify") else 1 << self._random.randint(10, 24)
        span = Span(start_ns, start_ns + self._random.randint(600, 90_000))
        args = {"notify_id": str(number), "duration estimated(us)": 0.6 + size / 19300,
                "stream id": COMMUNICATION_STREAM, "task id": SERIAL, "context id": number, "task type": name,
                "src rank": 0, "dst rank": number % 8, "transport type": "SDMA", "size(Byte)": size,
                "data type": "FP32", "link type": "HCCS", "bandwidth(GB/s)": VALUE, "model id": NO_ID}
        self.events.add_cann_slice("HCCL", name, 1 + number % PLANES, span, args, serial, limit=20.0)
        self._plan_task(name, "FFTS_PLUS", COMMUNICATION_STREAM, span, serial)
        return span.end_ns

    def _plan_overlap(self) -> None:
        def is_busy(lane: str, ns: int) -> bool:
            return any(start <= ns < end for start, end in self.overlap[lane])

        edges = sorted({ns for spans in self.overlap.values() for span in spans for ns in span})
        for start, end in zip(edges, edges[1:]):
            if not is_busy("Computing", start):
                lane = "Communication(Not Overlapped)" if is_busy("Communication", start) else "Free"
                self.overlap[lane].append(Span(start, end))
        for tid, lane in enumerate(OVERLAP_LANES):
            for span in self.overlap[lane]:
                self.events.add_cann_slice("Overlap Analysis", lane, tid, span)

    def _plan_counters(self) -> None:
        for process, names, argument, samples, limit in COUNTERS:
            for sample, name in itertools.product(range(samples), names):
                args: Event = {argument: VALUE}
                if process == "Acc PMU":
                    args["acc_id"] = sample % 43
                event = {"name": name, "ts": START, "pid": PID[process], "tid": 0, "args": args, "ph": "C"}
                ns = 1 + self.end_ns * sample // samples
                self.events.add("cann", event, Span(ns, ns), limit=limit)
