#include "accuracy/mapping/modules/tree/stack_frames.h"

#include <algorithm>

#include "base/text/text.h"

namespace ascendtool::mapping {
namespace {

std::string_view path_of(std::string_view frame) { return frame.substr(0, frame.find(", line ")); }

std::string_view function_of(std::string_view frame) {
  constexpr std::string_view kBefore = ", in ";
  const std::size_t start = frame.find(kBefore);
  if (start == std::string_view::npos) return {};
  frame.remove_prefix(start + kBefore.size());
  return frame.substr(0, frame.find(','));
}

bool is_in_framework(const std::string& frame) {
  const auto places = {"site-packages/torch", "site-packages/mindspore", "package/torch",
                       "package/mindspore"};
  return std::ranges::any_of(places, [&](std::string_view place) { return contains(path_of(frame), place); });
}

}  // namespace

bool is_recomputation(const dump::Stack& stack) {
  const auto is_in_autograd = [&](std::size_t i) {
    return i < stack.size() && contains(path_of(stack[i]), "torch/autograd/function.py");
  };
  for (std::size_t i = 0; i < stack.size(); ++i) {
    const std::string_view function = function_of(stack[i]);
    if (function == "recompute_fn" && contains(path_of(stack[i]), "torch/utils/checkpoint.py")) return true;
    const bool is_backward = function == "backward" || function == "checkpoint_function_backward";
    if (is_backward && (is_in_autograd(i + 1) || is_in_autograd(i + 2))) return true;
  }
  return false;
}

std::string calling_line(const dump::Stack& stack) {
  const auto frame = std::ranges::find_if(stack, [](const std::string& each) {
    return each.starts_with("File ") && contains(each, ", line ") && !is_in_framework(each) &&
           !contains(path_of(each), "/msprobe/");
  });
  if (frame == stack.end()) return "";
  const std::string_view path = path_of(*frame);
  const std::string_view rest =
      std::string_view(*frame).substr(path.size() + std::string_view(", line ").size());
  const std::string_view code = trim(rest.substr(std::min(rest.find('\n'), rest.size())));
  return std::string(path.substr(std::string_view("File ").size()))
      .append(":")
      .append(rest.substr(0, rest.find(',')))
      .append(code.empty() ? "" : ": ")
      .append(code);
}

std::string_view calling_function(const dump::Stack& stack, bool is_mindspore) {
  const auto is_dumper_frame = [](const std::string& frame) { return contains(frame, "Template"); };
  const auto is_model_frame = [&](const std::string& frame) {
    return is_mindspore ? contains(frame, "construct")
                        : contains(frame, "in forward,") || contains(frame, "in backward,");
  };
  const auto first = std::find_if(stack.rbegin(), stack.rend(), is_dumper_frame).base();
  const auto end = std::find_if_not(first, std::find_if(first, stack.end(), is_model_frame), is_in_framework);
  if (end == first) return {};
  const std::string_view path = path_of(end[-1]);
  const std::string_view function = function_of(end[-1]);
  const bool is_wrapper = contains(path, "msprobe") || contains(path, "MindSpeed") ||
                          function == "construct" || function == "__call__";
  return is_wrapper ? "" : function;
}

}  // namespace ascendtool::mapping
