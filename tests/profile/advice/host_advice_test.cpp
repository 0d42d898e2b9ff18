#include <random>

#include "profile/advice/simulated_run.h"

namespace ascendtool::test {
namespace {

using testing::HasSubstr;

class ProfileHostAdviceTest : public AdviceFixture {
 protected:
  using Fault = std::function<void(SimulatedRun&)>;

  /// Ten layers of 1 ms each, and a read of the loss.
  static SimulatedRun training(const Fault& at_start, const Fault& after_layer = [](SimulatedRun&) {}) {
    return SimulatedRun([&](SimulatedRun& simulated) {
      at_start(simulated);
      for (int layer = 0; layer < 10; ++layer) {
        for (int i = 0; i < 4; ++i) simulated.launch("aten::gather", 2);
        simulated.launch("aten::mm", 1000);
        after_layer(simulated);
      }
      simulated.sync();
    });
  }

  /// Checks that the rule leads, and that its saving has grown by what the fault costs. Returns its item.
  nlohmann::json expect_found(std::string_view rule, const SimulatedRun& faulty, double tolerance = 0.05) {
    const nlohmann::json healthy = advice_on(training([](SimulatedRun&) {}));
    const nlohmann::json found = advice_on(faulty);
    const double cost_us = step_us(found) - step_us(healthy);
    EXPECT_GT(cost_us, 1000);
    EXPECT_EQ(found["advice"][0]["rule"], rule) << found["advice"];
    EXPECT_NEAR(saving_us(found, rule) - saving_us(healthy, rule), cost_us, tolerance * cost_us);
    return found["advice"][0];
  }
};

TEST_F(ProfileHostAdviceTest, FindsASlowLoaderAndItsLine) {
  const nlohmann::json item = expect_found(
      "loader", training([](SimulatedRun& simulated) {
        simulated.within("python_function", "train.py(88): main", [&] {
          simulated.within(
              "user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__",
              [&] { simulated.work(8000, "python_function", "multiprocessing/queues.py(98): get"); });
        });
      }));
  EXPECT_TRUE(has(item, R"j({"kind": "input", "where": ["train.py(88): main"]})j"));
  EXPECT_THAT(item["remedy"].get<std::string>(), HasSubstr("num_workers"));
}

TEST_F(ProfileHostAdviceTest, IgnoresHostWorkThatKernelsHide) {
  const nlohmann::json found =
      advice_on(training([](SimulatedRun&) {},
                         [](SimulatedRun& simulated) {
                           simulated.work(400, "user_annotation",
                                          "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__");
                         }));
  EXPECT_EQ(saving_us(found, "loader"), 0);
}

TEST_F(ProfileHostAdviceTest, FindsSyncsInLayers) {
  const nlohmann::json item = expect_found(
      "sync",
      training([](SimulatedRun&) {}, [](SimulatedRun& simulated) { simulated.sync("aten::nonzero"); }), 0.1);
  EXPECT_EQ(item["where"][0], "aten::nonzero");
}

TEST_F(ProfileHostAdviceTest, TellsTheKindsOfHostWorkApart) {
  const auto with = [](std::string_view category, std::string_view name) {
    return training([=](SimulatedRun& simulated) { simulated.work(6000, category, name); });
  };
  EXPECT_EQ(expect_found("host_operator", with("cpu_op", "aten::sort"))["where"][0], "aten::sort");
  EXPECT_EQ(expect_found("python", with("python_function", "log.py(4): write"))["where"][0],
            "log.py(4): write");
  EXPECT_EQ(expect_found("python", with("user_annotation", "save"))["where"][0], "save");
  EXPECT_THAT(expect_found("python", with("", ""))["title"].get<std::string>(), HasSubstr("not traced"));
  expect_found("collector", with("python_function", "<built-in function collect>"));
  expect_found("allocator", with("cuda_runtime", "cudaMalloc"));
  expect_found("compile", with("cuda_driver", "cuModuleLoadData"));
}

TEST_F(ProfileHostAdviceTest, FindsACopyThatNothingHides) {
  const nlohmann::json item = expect_found(
      "host_copy", training([](SimulatedRun& simulated) { simulated.copy_to_device(5000, 50'000'000); }));
  EXPECT_EQ(item["kind"], "copy");
  EXPECT_THAT(item["evidence"][1].get<std::string>(), HasSubstr("at 10.0 GB/s, and use pageable memory"));
}

TEST_F(ProfileHostAdviceTest, DoesNotBlameASyncWhereTheHostIsNeverAhead) {
  const nlohmann::json found = advice_on(SimulatedRun([](SimulatedRun& simulated) {
    for (int i = 0; i < 200; ++i) simulated.launch("aten::gather", 5);
    simulated.sync();
  }));
  EXPECT_TRUE(has(found["advice"], R"([{"kind": "launch", "is_upper_bound": true, "count": 200}])"));
  EXPECT_NEAR(saving_us(found, "launch"), 200 * (SimulatedRun::kDispatchUs - 5), 50);
}

TEST_F(ProfileHostAdviceTest, RecognisesBlockingLaunchesWithoutTheVariable) {
  const nlohmann::json found = advice_on(SimulatedRun([](SimulatedRun& simulated) {
    for (int i = 0; i < 50; ++i) {
      simulated.launch("aten::gather", 100);
      simulated.sync("aten::gather");
    }
  }));
  EXPECT_TRUE(has(found["advice"][0], R"({"kind": "setting", "rule": "blocking_launch"})"));
  EXPECT_NEAR(saving_us(found, "blocking_launch"), step_us(found) - 50 * 100, 50);
}

TEST_F(ProfileHostAdviceTest, BlamesItemAndNoVariableForASyncAfterEachKernel) {
  const nlohmann::json found = advice_on(SimulatedRun([](SimulatedRun& simulated) {
    for (int i = 0; i < 50; ++i) {
      simulated.launch("aten::mm", 100);
      simulated.sync();
    }
  }));
  EXPECT_TRUE(has(found["advice"], R"([{"kind": "sync", "where": ["aten::item"]}])"));
}

TEST_F(ProfileHostAdviceTest, DoesNotBlameAThreadThatLaunchesNothing) {
  SimulatedRun simulated =
      training([](SimulatedRun& run) { run.work(6000, "python_function", "train.py(40): main"); });
  simulated.add_event(
      R"j({"ph":"X","cat":"python_function","name":"monitor.py(12): beat","pid":100,"tid":5,"ts":50,"dur":90000})j");
  simulated.add_event(
      R"j({"ph":"X","cat":"user_annotation","name":"enumerate(DataLoader)#x","pid":100,"tid":6,"ts":50,"dur":90000})j");
  EXPECT_EQ(expect_found("python", simulated)["where"], nlohmann::json({"train.py(40): main"}));
}

TEST_F(ProfileHostAdviceTest, SaysThatQueuedKernelsDidNotStart) {
  expect_found("stall", training([](SimulatedRun&) {},
                                 [held = 0](SimulatedRun& simulated) mutable {
                                   if (++held % 10 == 5) simulated.hold_device(7000);
                                 }));
}

TEST_F(ProfileHostAdviceTest, CountsEachNanosecondOnceInAnyRun) {
  constexpr auto kOperators =
      std::to_array<std::string_view>({"aten::mm", "aten::mul", "aten::add", "aten::silu", "aten::copy_",
                                       "aten::neg", "aten::cat", "aten::gather"});
  for (unsigned seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
    const nlohmann::json found = advice_on(SimulatedRun([&](SimulatedRun& simulated) {
      simulated.launch("aten::mm", 1 + below(300));
      for (int i = 0; i < 120; ++i) {
        const int choice = below(40);
        if (choice == 0) simulated.sync();
        if (choice == 1) simulated.work(below(3000), "cpu_op", below(2) == 0 ? "aten::sort" : "");
        if (choice == 2) simulated.copy_to_device(1 + below(500), 4096);
        simulated.launch(kOperators.at(below(kOperators.size())), 1 + below(60), "[[512, 512], [512, 512]]");
      }
    }));
    for (const nlohmann::json& part : found["parts"]) EXPECT_NE(part["cause"], "other");
  }
}

}  // namespace
}  // namespace ascendtool::test
