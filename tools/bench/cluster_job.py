"""Simulates a tensor- and data-parallel training job.

Kernel names, durations and link speeds follow a run of Qwen3-0.6B on Ascend 910B. A collective ends at the
same instant on all its ranks, so a fault spreads as waiting, as it does in a real cluster.
"""
import random
from dataclasses import dataclass, field
from typing import Iterable, NamedTuple, Union

from profile_text import VECTOR

START_NS = 1764246887074017601
FIRST_STEP = 10
RANKS_PER_HOST = 8
GB_PER_S = {"LOCAL": 420.0, "HCCS": 19.0, "RDMA": 22.5}
MIB = 1 << 20


class Operator(NamedTuple):
    name: str
    type: str
    core: str
    nominal_ns: int
    shapes: str


LAYER = [
    Operator("aclnnRmsNorm_RmsNorm_RmsNorm", "RmsNorm", VECTOR, 41_000, "4096,1,1024;1024"),
    Operator("aclnnMatmul_MatMulV3Common_MatMulV3", "MatMulV3", "AI_CORE", 185_000, "4096,1024;4096,1024"),
    Operator("aclnnRotaryPositionEmbedding_Rope_Rope", "RotaryPositionEmbedding", VECTOR, 63_000,
             "4096,1,16,128"),
    Operator("aclnnFlashAttentionScore_FlashAttentionScore", "FlashAttentionScore", "MIX_AIC", 720_000,
             "4096,1,2048"),
    Operator("aclnnMatmul_MatMulCommon_MatMulV2", "MatMulV2", "AI_CORE", 96_000, "4096,2048;1024,2048"),
    Operator("aclnnAdd_AddAiCore_Add", "Add", VECTOR, 18_000, "4096,1,1024;4096,1,1024"),
    Operator("aclnnMatmul_MatMulV3Common_MatMulV3", "MatMulV3", "AI_CORE", 260_000, "4096,1024;6144,1024"),
    Operator("aclnnSwiGlu_SwiGlu_SwiGlu", "SwiGlu", VECTOR, 52_000, "4096,1,6144"),
    Operator("aclnnInplaceCopy_CastAiCore_Cast", "Cast", VECTOR, 12_000, "4096,1024"),
]


@dataclass(frozen=True)
class Settings:
    ranks: int
    tensor_parallel: int
    layers: int
    steps: int
    seed: int
    slow_ranks: dict[int, float]  # how many times as long their kernels take
    slow_links: dict[tuple[int, int], float]  # by source and target


@dataclass
class Group:
    id: str
    hash: str
    label: str
    ranks: list[int]
    calls: int = 0


class Kernel(NamedTuple):
    step: int
    operator: Operator
    start_ns: int
    dur_ns: int


class Transfer(NamedTuple):
    source: int  # a position in the group, as is the target
    target: int
    transport: str
    size: int
    dur_ns: int


class Collective(NamedTuple):
    step: int
    name: str
    type: str
    group: Group
    start_ns: int
    dur_ns: int
    sent: Transfer  # to the next rank of the ring


Task = Union[Kernel, Collective]


@dataclass
class Rank:
    number: int
    now_ns: int
    groups: list[Group] = field(default_factory=list)
    step_starts_ns: dict[int, int] = field(default_factory=dict)
    kernels: list[Kernel] = field(default_factory=list)
    collectives: list[Collective] = field(default_factory=list)

    @property
    def device(self) -> int:
        return self.number % RANKS_PER_HOST

    @property
    def pid(self) -> int:
        return 40000 + self.number

    def tasks(self) -> list[Task]:
        return sorted([*self.kernels, *self.collectives], key=lambda task: task.start_ns)


def host_of(rank: int) -> int:
    return rank // RANKS_PER_HOST


def group_hash(group_id: str) -> str:
    """The number by which the communication files name a group."""
    high = low = 0
    for character in group_id:
        high, low = (high * 29 + ord(character)) % 2**32, (low * 131 + ord(character)) % 2**32
    return str(high << 32 | low)


class Job:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.random = random.Random(settings.seed)
        count, width = settings.ranks, settings.tensor_parallel
        start_ns = START_NS + self.random.randrange(10**6)
        self.ranks = [Rank(number, start_ns) for number in range(count)]
        self.groups: list[Group] = []
        self._add_groups("default_group", [range(count)])
        self._add_groups("tp", (range(first, first + width) for first in range(0, count, width)))
        self._add_groups("dp", (range(first, count, width) for first in range(width)))

    def run(self) -> list[Rank]:
        for step in range(FIRST_STEP, FIRST_STEP + self.settings.steps):
            self._run_step(step)
        return self.ranks

    def _add_groups(self, label: str, rank_sets: Iterable[range]) -> None:
        for members in rank_sets:
            if len(members) > 1:
                group_id = f"group_name_{len(self.groups)}"
                self.groups.append(Group(group_id, group_hash(group_id), label, list(members)))
                for member in members:
                    self.ranks[member].groups.append(self.groups[-1])

    def _groups(self, label: str) -> list[Group]:
        return [group for group in self.groups if group.label == label]

    def _jitter(self, nominal_ns: float) -> int:
        return int(nominal_ns * self.random.uniform(0.98, 1.02))

    def _run_step(self, step: int) -> None:
        for rank in self.ranks:
            rank.step_starts_ns[step] = rank.now_ns
            rank.now_ns += self._jitter(200_000)
        for _ in range(self.settings.layers):
            for rank in self.ranks:
                self._compute_layer(step, rank)
            for group in self._groups("tp"):
                self._communicate(step, group, "allReduce", 8 * MIB)
        for group in self._groups("dp"):
            self._communicate(step, group, "reduceScatter", 16 * MIB)
            self._communicate(step, group, "allGather", 8 * MIB)
        for group in self._groups("default_group"):
            self._communicate(step, group, "allReduce", 4)

    def _compute_layer(self, step: int, rank: Rank) -> None:
        factor = self.settings.slow_ranks.get(rank.number, 1)
        for operator in LAYER:
            dur_ns = self._jitter(operator.nominal_ns * factor)
            rank.now_ns += self._jitter(12_000)
            rank.kernels.append(Kernel(step, operator, rank.now_ns, dur_ns))
            rank.now_ns += dur_ns

    def _send(self, group: Group, position: int, size: int) -> Transfer:
        following = (position + 1) % len(group.ranks)
        source, target = group.ranks[position], group.ranks[following]
        transport = "HCCS" if host_of(source) == host_of(target) else "RDMA"
        factor = self.settings.slow_links.get((source, target), 1)
        dur_ns = self._jitter((size / GB_PER_S[transport] + 1500) * factor)
        return Transfer(position, following, transport, size, dur_ns)

    def _communicate(self, step: int, group: Group, kind: str, size: int) -> None:
        name = f"hcom_{kind}__{group.hash[-3:]}_{group.calls}_1"
        group.calls += 1
        members = [self.ranks[member] for member in group.ranks]
        ring = [self._send(group, position, size) for position in range(len(members))]
        end_ns = max(rank.now_ns for rank in members) + max(sent.dur_ns for sent in ring) + 30_000
        for rank, sent in zip(members, ring):
            start_ns = rank.now_ns + 12_000
            rank.collectives.append(Collective(step, name, kind, group, start_ns, end_ns - start_ns, sent))
            rank.now_ns = end_ns
