// This test takes two runs that pass `--fail-if-slower`, and removes or cuts a random part of one. The gate
// may pass then only if its figure is still the same.

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"
#include "profile/diff/slowdown_gate.h"
#include "profile/import/import.h"
#include "profile/profile_fixture.h"
#include "profile/sql/database.h"

namespace ascendtool::test {
namespace {

enum class Variant : std::uint8_t {
  kPlain,
  kRepeated,       ///< Each rank has two captures.
  kTraces,         ///< Each rank is a trace alone, which does not say its rank.
  kClusterOutput,  ///< The output of an earlier run lies beside the ranks.
  kWal,            ///< The last rows of each database are in its -wal file.
  kOtherTypes,     ///< One kernel of AFTER has a type that BEFORE lacks.
};

struct RunShape {
  const char* name;
  int ranks;
  bool has_steps;
  bool is_database;
  Variant variant = Variant::kPlain;
};

class SlowdownGateProperty : public ProfileTest, public testing::WithParamInterface<RunShape> {
 protected:
  static constexpr int kSteps = 3;

  int below(std::size_t count) { return static_cast<int>(random() % count); }
  /// Each time is far from 0, so that losing it changes a figure.
  std::string some_us() { return fmt::format("{}.{}", 500 + below(100), 100 + below(900)); }

  static bool is(Variant variant) { return GetParam().variant == variant; }

  static std::string output_of(std::string_view side, int rank) {
    if (is(Variant::kTraces)) return fmt::format("{}/r{}/", side, rank);
    return fmt::format("{}/r{}_ascend_pt/ASCEND_PROFILER_OUTPUT/", side, rank);
  }

  void write_text(const std::string& output) {
    std::string steps = "Step,Computing,Communication,Free,Preparing\n";
    std::string kernels = "Name,Type,Duration(us)\n";
    for (int step = 0; step < kSteps; ++step) {
      steps += fmt::format("{},{},{},{},{}\n", 9 + step, some_us(), some_us(), some_us(), some_us());
      const bool is_new = is(Variant::kOtherTypes) && step == 0 && contains(output, "after");
      kernels += fmt::format("mm,{},{}\nadd,Add,{}\n", is_new ? "MatMulV3" : "MatMul", some_us(), some_us());
    }
    scratch.write(output + "step_trace_time.csv", steps);
    scratch.write(output + "kernel_details.csv", kernels);
  }

  void write_trace(const std::string& output) {
    std::string trace = R"([{"ph":"M","name":"process_name","pid":1,"args":{"name":"Overlap Analysis"}})";
    for (int step = 0; step < kSteps; ++step)
      trace += fmt::format(R"(,{{"ph":"X","name":"Computing","pid":1,"tid":1,"ts":{},"dur":{}}})",
                           1000 * step, some_us());
    scratch.write(output + "trace_view.json", trace + "]");
  }

  /// Copies the files while the database is open, since closing it would empty the -wal file.
  void write_with_wal(const std::string& name, const std::string& statements) {
    const std::size_t last_rows = statements.rfind("INSERT");
    const std::string path = scratch.write("open.db", "");
    profile::sql::Database database(path, profile::sql::Access::kScratch, path);
    database.execute(statements.substr(0, last_rows));
    database.execute("PRAGMA journal_mode = WAL;" + statements.substr(last_rows));
    for (const char* suffix : {"", "-wal"})
      scratch.write(name + suffix, scratch.read(std::string("open.db") + suffix));
  }

  void write_databases(const std::string& output) {
    std::string steps = "CREATE TABLE StepTraceTime (step, computing, communication, free);";
    std::string tasks = R"(CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId);
                           CREATE TABLE TASK (startNs, endNs, globalTaskId);)";
    for (int step = 0; step < kSteps; ++step) {
      steps += fmt::format("INSERT INTO StepTraceTime VALUES ({}, {}, {}, {});", 9 + step, some_us(),
                           some_us(), some_us());
      tasks += fmt::format(R"(INSERT INTO COMPUTE_TASK_INFO VALUES (1, {0});
          INSERT INTO TASK VALUES ({0} * 1000000, {0} * 1000000 + {1}, {0});)",
                           step, 500'000 + below(100'000));
    }
    if (is(Variant::kWal)) {
      write_with_wal(output + "analysis.db", steps);
    } else if (GetParam().has_steps) {
      write_database(output + "analysis.db", steps);
    }
    write_database(output + "ascend_pytorch_profiler.db", tasks);
    for (const char* name : {"kernel_details.csv", "step_trace_time.csv", "trace_view.json"})
      std::filesystem::remove(scratch.path(output + name));
  }

  void write_run(const std::string& side) {
    write_ranks(side);
    if (is(Variant::kRepeated)) write_ranks(side + "/again");
    if (!is(Variant::kClusterOutput)) return;
    imported(fmt::format("{0} --cluster-output {0}", side));
    write_ranks(side);
    for (int rank = 0; rank < GetParam().ranks; ++rank) {
      for (const char* name : {"trace_view.json", "communication.json"})
        std::filesystem::remove(scratch.path(output_of(side, rank) + name));
    }
  }

  void write_ranks(std::string_view side) {
    for (int rank = 0; rank < GetParam().ranks; ++rank) {
      const std::string output = output_of(side, rank);
      if (is(Variant::kTraces)) {
        write_trace(output);
        continue;
      }
      write_rank(rank, side);
      GetParam().is_database ? write_databases(output) : write_text(output);
      if (!GetParam().has_steps) std::filesystem::remove(scratch.path(output + "step_trace_time.csv"));
    }
  }

  /// Kernels are removed up to the end, because removing some in the middle is what an optimisation does.
  void remove_rows(const std::string& file) {
    constexpr int kAllRows = 2 * kSteps;
    const int first = 1 + below(GetParam().has_steps || GetParam().is_database ? kSteps : kAllRows);
    const int last_row = GetParam().has_steps ? first + below(2) : kAllRows;
    if (file.ends_with(".db")) {
      const char* const table = file.ends_with("analysis.db") ? "StepTraceTime"
                                : below(2) == 0               ? "TASK"
                                                              : "COMPUTE_TASK_INFO";
      return write_database(
          file, fmt::format("DELETE FROM {} WHERE rowid BETWEEN {} AND {}", table, first, last_row));
    }
    const std::string text = scratch.read(file);
    std::vector<std::string> lines;
    int number = 0;
    for (const std::string_view line : split(text, '\n')) {
      if (number < first || number > last_row) lines.emplace_back(line);
      ++number;
    }
    scratch.write(file, join(lines, "\n"));
  }

  static std::string measured_file() {
    const auto& [name, ranks, has_steps, is_database, variant] = GetParam();
    if (variant == Variant::kTraces) return "trace_view.json";
    if (variant == Variant::kWal) return "analysis.db-wal";
    if (is_database) return has_steps ? "analysis.db" : "ascend_pytorch_profiler.db";
    return has_steps ? "step_trace_time.csv" : "kernel_details.csv";
  }

  /// Returns the path of the part that it damaged.
  std::string damage(std::string_view side) {
    const bool is_second = is(Variant::kRepeated) && below(2) == 0;
    const std::string output =
        output_of(fmt::format("{}{}", side, is_second ? "/again" : ""), below(GetParam().ranks));
    const std::vector<std::string> names = scratch.list(output);
    std::string file = output + names[below(names.size())];
    // Half of all draws go to the file that the measure comes from.
    if (below(2) == 0) file = output + measured_file();
    const std::string bytes = scratch.read(file);
    switch (below(6)) {
      case 0: file = output.substr(0, output.find("/ASCEND")); [[fallthrough]];
      case 1: std::filesystem::remove_all(scratch.path(file)); break;
      case 2: scratch.write(file, bytes.substr(0, below(bytes.size()))); break;
      case 3: scratch.write(file, bytes.substr(0, bytes.size() - 1 - below(10))); break;
      default: remove_rows(file);
    }
    return file;
  }

  /// Returns the judged figure if the gate passes. The limit is so wide that only a gap can fail it.
  std::optional<profile::Change> passing_figure(bool uses_store) {
    try {
      profile::DiffRequest request{
          .before = scratch.path("before"), .after = scratch.path("after"), .is_for_gate = true};
      if (uses_store) {
        for (std::string* const side : {&request.before, &request.after}) {
          std::filesystem::remove_all(*side + "_store");
          profile::import_profiles({.paths = {*side}, .store_path = *side + "_store"}, job);
          *side += "_store";
        }
      }
      const profile::Diff diff = profile::diff_profiles(request, job);
      if (profile::judge_slowdown(diff, 1000, false).passed()) return diff.compared_time();
    } catch (const Error&) {
      // A side of which nothing is left is unusable input, which is no pass either.
      return std::nullopt;
    }
    return std::nullopt;
  }

  std::mt19937 random;
  Job job{1};
};

TEST_P(SlowdownGateProperty, PassesOnlyIfTheLostPartWasImmaterial) {
  constexpr int kSeeds = 40;
  constexpr double kCutDecimalsNs = 1000;
  for (const char* side : {"whole/before", "whole/after"}) write_run(side);
  const auto restore = [&](std::string_view side) {
    std::filesystem::remove_all(scratch.path(side));
    std::filesystem::copy(scratch.path(fmt::format("whole/{}", side)), scratch.path(side),
                          std::filesystem::copy_options::recursive);
  };
  restore("before");
  restore("after");
  const std::optional<profile::Change> whole = passing_figure(false);
  ASSERT_TRUE(whole);
  int failures = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    random.seed(seed);
    const std::string side = below(2) == 0 ? "before" : "after";
    const std::string part = damage(side);
    SCOPED_TRACE(fmt::format("seed {} damaged {}", seed, part));
    const std::optional<profile::Change> figure = passing_figure(seed % 10 == 0);
    restore(side);
    if (!figure) {
      ++failures;
      EXPECT_FALSE(contains(part, "memory") || contains(part, "communication") ||
                   (contains(part, "trace_view") && !is(Variant::kTraces)));
      continue;
    }
    EXPECT_NEAR(*figure->after, *whole->after, kCutDecimalsNs);
    // A baseline that lost a trace without a rank is a whole run with fewer captures.
    if (is(Variant::kTraces)) continue;
    if (!GetParam().has_steps) {
      // A baseline with fewer kernels only makes the gate stricter.
      EXPECT_LE(*figure->before, *whole->before);
    } else if (GetParam().ranks > 1) {
      // A baseline of one rank that lost its first or last steps is a whole run of another length.
      EXPECT_NEAR(*figure->before, *whole->before, kCutDecimalsNs);
    }
  }
  EXPECT_GT(failures, kSeeds / 5);
}

INSTANTIATE_TEST_SUITE_P(
    , SlowdownGateProperty,
    testing::Values(RunShape{"TextCluster", 3, true, false}, RunShape{"TextRank", 1, true, false},
                    RunShape{"TextWithoutSteps", 2, false, false}, RunShape{"DatabaseCluster", 2, true, true},
                    RunShape{"DatabaseWithoutSteps", 2, false, true},
                    RunShape{"RepeatedCaptures", 2, true, false, Variant::kRepeated},
                    RunShape{"TracesWithoutRanks", 3, false, false, Variant::kTraces},
                    RunShape{"OldClusterOutput", 2, true, false, Variant::kClusterOutput},
                    RunShape{"RowsInWal", 2, true, true, Variant::kWal},
                    RunShape{"OtherKernelTypes", 2, false, false, Variant::kOtherTypes}),
    [](const auto& shape) { return shape.param.name; });

}  // namespace
}  // namespace ascendtool::test
