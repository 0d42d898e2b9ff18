#include "accuracy/mapping/modules/tree/stack_frames.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace ascendtool::mapping {
namespace {

std::string frame(std::string_view path, std::string_view function) {
  return fmt::format("File {}, line 7, in {}, \n x = y", path, function);
}

/// From the innermost frame outwards, as msprobe writes it.
dump::Stack called_through(const dump::Stack& between, std::string_view models_function) {
  dump::Stack stack{frame("/site-packages/msprobe/hook.py", "forward"),
                    frame("/site-packages/msprobe/wrap.py", "add") + "TensorOPTemplate()"};
  stack.insert(stack.end(), between.begin(), between.end());
  stack.push_back(frame("/home/model.py", models_function));
  stack.push_back(frame("/site-packages/torch/nn/module.py", "_call_impl"));
  return stack;
}

TEST(StackFrames, TheCallingFunctionIsTheFrameworksOutermostBelowTheModel) {
  const dump::Stack torch{frame("/site-packages/torch/_tensor.py", "inner"),
                          frame("/site-packages/torch/nn/functional.py", "normalize"),
                          frame("/home/helpers.py", "mine")};
  EXPECT_EQ(calling_function(called_through(torch, "forward"), false), "normalize");
  const dump::Stack mindspore{frame("/site-packages/mindspore/ops/array.py", "select")};
  EXPECT_EQ(calling_function(called_through(mindspore, "construct"), true), "select");
}

TEST(StackFrames, ADirectCallOrAWrapperHasNoCallingFunction) {
  for (const dump::Stack& between : {dump::Stack(), dump::Stack{frame("/home/helpers.py", "mine")},
                                     dump::Stack{frame("/site-packages/torch/nn/module.py", "__call__")}})
    EXPECT_EQ(calling_function(called_through(between, "forward"), false), "");
}

TEST(StackFrames, ABackwardFunctionOfAutogradRecomputes) {
  const std::string autograd = frame("/site-packages/torch/autograd/function.py", "apply");
  EXPECT_TRUE(is_recomputation({frame("/megatron/random.py", "backward"), autograd}));
  EXPECT_FALSE(is_recomputation({frame("/megatron/random.py", "forward"), autograd}));
}

}  // namespace
}  // namespace ascendtool::mapping
