#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "profile/cost/operations.h"
#include "profile/cost/pipes.h"

namespace ascendtool::profile {

/// Holds what a kernel table says about the form of a call.
struct KernelForm {
  std::string name;  ///< of the first call; on a GPU, of its main kernel
  std::string type;
  std::string core;
  std::string input_shapes;
  std::string input_types;
  std::string input_formats;
  std::string output_shapes;
  std::string output_types;
  std::int64_t blocks = 0;
  bool is_causal = false;

  bool is_on_gpu() const { return core == "GPU"; }
};

/// Holds the work of one call. A figure that the shapes do not show is 0.
struct KernelCost {
  Operation operation = Operation::kOther;
  double flops = 0;      ///< only for products, convolutions and attention
  double bytes = 0;      ///< if each input is read once, and each output is written once
  double elements = 0;   ///< of the largest tensor
  int large_inputs = 0;  ///< the inputs that have that many elements
  /// This is the smallest size of an element among the largest tensors, or the larger of a product's two.
  int element_bytes = 0;
  /// This is a size of a product's operand that is no multiple of 16, or 0 if there is none.
  std::int64_t unaligned_size = 0;

  /// Chips multiply 8-bit numbers twice as fast as 16-bit floats, for which peaks are given.
  double peak_factor() const { return element_bytes == 1 && is_product(operation) ? 2 : 1; }
};

KernelCost cost_of(const KernelForm& form);

/// Holds all calls of one type of kernel with the same shapes. On a GPU, a call of a product, a convolution
/// or an attention includes its helper kernels.
struct KernelGroup {
  KernelForm form;
  KernelCost cost;
  PipeUse pipes;
  std::int64_t calls = 0;
  double total_ns = 0;

  double mean_ns() const { return calls > 0 ? total_ns / static_cast<double>(calls) : total_ns; }
  /// These two are per nanosecond, which gives GFLOPS and GB/s.
  double flop_rate() const { return total_ns > 0 ? cost.flops / mean_ns() : 0; }
  double byte_rate() const { return total_ns > 0 ? cost.bytes / mean_ns() : 0; }
};

/// Returns the type. At profiler level 0 there is only a name, which this shortens to the type in it.
std::string_view short_type_of(const KernelForm& form);
/// Returns the shapes of the first few inputs that have one, such as "4096,1024;1024,2048".
std::string short_shapes_of(const KernelForm& form);
/// Returns the type with the shapes, or else the whole type.
std::string label_of(const KernelForm& form);

}  // namespace ascendtool::profile
