#include "profile/advice/idle_causes.h"

#include <array>

namespace ascendtool::profile {
namespace {

/// IdleCause indexes this table.
constexpr auto kIdleWordings = std::to_array<IdleWording>({
    {"collector", "garbage collection", "The device waits for Python's garbage collector", "in",
     "Call gc.freeze() after start-up, or gc.disable() and collect at the same step on all ranks."},
    {"loader", "data loader", "The device waits for the data loader", "in",
     "Raise the DataLoader's num_workers and prefetch_factor, and keep the data on a local disk."},
    {"compile", "compiling", "The device waits for operators that go through the compiler", "in",
     "Call torch.npu.set_compile_mode(jit_compile=False), and set torch.npu.config.allow_internal_format = "
     "False, so that ready-made aclnn kernels are used.",
     "Warm up before profiling. If shapes vary, pad them or pass dynamic=True to torch.compile."},
    {"allocator", "allocator", "The device waits while memory is taken from the driver or given back", "in",
     "Set PYTORCH_NPU_ALLOC_CONF=expandable_segments:True, and remove calls of empty_cache(). If memory is "
     "nearly full, use a smaller batch. In a first step this is normal.",
     "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True, and remove calls of empty_cache(). If memory is "
     "nearly full, use a smaller batch. In a first step this is normal."},
    {"host_copy", "copies to and from the host", "The device waits for copies between it and the host", "in",
     "Keep constant tensors on the device. Copy the others from pinned memory with non_blocking=True, on a "
     "second stream and one step ahead."},
    {"sync", "refilling after a sync", "The device is idle after each time that the host waits for it",
     "after",
     "Remove .item(), .cpu(), and tests or prints of tensors from the step; read such values every few "
     "steps. "
     "Replace nonzero and indexing by a mask with torch.where, whose result has a fixed shape."},
    {"host_operator", "operators on the host", "The device waits for operators that take long on the host",
     "in",
     "If they work on CPU tensors, keep those on the device, or move the work into the data loader's "
     "workers. If this "
     "is their first call, profile a later step."},
    {"python", "outside all operators", "The device waits for Python code between operators", "before",
     "Move this code out of the step, or into a thread. If it is not yours, it may be the garbage collector: "
     "record with gc_detect_threshold=1.",
     "Move this code out of the step, or into a thread. If it is not yours, it may be the garbage collector: "
     "try gc.freeze() after start-up."},
    {"launch", "launching", "The host launches kernels more slowly than the device runs them", "before",
     "Set TASK_QUEUE_ENABLE=2 and CPU_AFFINITY_CONF=1. Then use a larger batch, or replay the step as a "
     "graph "
     "with torch.npu.NPUGraph or torch.compile.",
     "Use a larger batch, or replay the step as a CUDA graph, for example with "
     "torch.compile(mode=\"reduce-overhead\")."},
    {"device_copy", "copies on the device"},
    {"pause", "pauses between queued kernels"},
    {"stall", "launched, but not started", "Kernels were launched, but the device does not start them",
     "before",
     "The profile does not show why. Look for a wait on an event of another stream or rank, for another "
     "process on "
     "this device, and for kernels that the profiler did not record."},
    {"unknown", "idle, cause unknown", "The device is idle, and the profile does not show why", "in",
     "Record the host too, with ProfilerActivity.CPU, and keep the trace or the database."},
});
static_assert(kIdleWordings.size() == static_cast<std::size_t>(IdleCause::kCount));

}  // namespace

const IdleWording& wording_of(IdleCause cause) { return kIdleWordings.at(static_cast<std::size_t>(cause)); }

}  // namespace ascendtool::profile
