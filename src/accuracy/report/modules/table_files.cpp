#include "accuracy/report/modules/table_files.h"

#include <algorithm>
#include <cmath>

#include "accuracy/compare/modules/measures.h"
#include "base/formats/csv.h"
#include "base/report/json_text.h"

namespace ascendtool::report::modules {
namespace {

using compare::modules::Result;

/// A spreadsheet cannot open many more rows than this.
constexpr std::size_t kRowsPerFile = 1'000'000;
constexpr std::size_t kRowsPerPiece = 1024;

void write_row(const std::vector<TableCell>& cells, CsvWriter& csv) {
  for (const TableCell& cell : cells) {
    if (cell.is_from_input) {
      csv.text_cell(cell.text);
    } else {
      csv.cell(cell.text);
    }
  }
  csv.end_row();
}

template <class T>
std::span<T> piece_of(std::span<T> all, std::size_t index, std::size_t size) {
  const std::span<T> rest = all.subspan(std::min(index * size, all.size()));
  return rest.first(std::min(size, rest.size()));
}

void write_csv(const Result& result, std::span<const RowPlace> rows, OutputFile& file, Workers& workers) {
  CsvWriter header;
  write_row(table_header(result), header);
  file.write(header.text());
  const std::size_t pieces = 4 * static_cast<std::size_t>(workers.jobs());
  for (std::size_t batch = 0; batch * pieces * kRowsPerPiece < rows.size(); ++batch) {
    const auto text_of_piece = [&](std::size_t piece) {
      CsvWriter csv;
      for (const RowPlace row : piece_of(rows, batch * pieces + piece, kRowsPerPiece))
        write_row(table_row(result, row), csv);
      return csv.text();
    };
    for (const std::string& text : workers.map(pieces, text_of_piece)) file.write(text);
  }
}

std::string file_prefix(const Run& run, const Summary& summary) {
  std::string prefix = summary.has_golden ? "compare_result_" : "replay_result_";
  if (summary.step && run.results.front().step != run.results.back().step)
    prefix += fmt::format("step{}_", *summary.step);
  return summary.rank_folder.empty() ? prefix : prefix + summary.rank_folder + "_";
}

using compare::modules::ItemPair;
using compare::modules::Measure;
using compare::modules::MeasureCell;
using compare::modules::Result;
using dump::DumpMode;
using dump::Item;

constexpr const char* kNotAvailable = "N/A";

TableCell copied(std::string text) { return {.text = std::move(text), .is_from_input = true}; }
const char* flag_text(bool flag) { return flag ? "True" : "False"; }

TableCell dtype_cell(const Item& item) {
  if (item.form->kind == dump::ItemKind::kNull) return {"None"};
  return copied(item.form->dtype.empty() ? item.form->type : item.form->dtype);
}

TableCell shape_cell(const Item& item) {
  return {item.form->is_tensor()                       ? item.form->shape
          : item.form->kind == dump::ItemKind::kScalar ? "[]"
                                                       : "None"};
}
TableCell requires_grad_cell(const Item& item) {
  return {item.form->requires_grad ? flag_text(*item.form->requires_grad) : "None"};
}

/// A scalar has its value in this column. A negative number must not be guarded as if it were a formula.
TableCell checksum_cell(const Item& item) {
  return {.text = item.text, .is_from_input = item.form->is_tensor() || !item[dump::Statistic::kMax]};
}

void add_both(const ItemPair& pair, TableCell (*cell_of)(const Item&), std::vector<TableCell>& cells) {
  cells.push_back(cell_of(*pair.target));
  cells.push_back(pair.golden == nullptr ? TableCell{kNotAvailable} : cell_of(*pair.golden));
}

TableCell measure_cell(const MeasureCell& cell, bool is_percentage) {
  if (!cell.number) return copied(std::string(cell.word));
  const double number = *cell.number;
  if (!std::isfinite(number)) return {std::isnan(number) ? "Nan" : number > 0 ? "inf" : "-inf"};
  if (is_percentage && number != 0) return {fmt::format("{}%", 100 * number), number, true};
  return {fmt::format("{}", number), number};
}

std::string json_list(const std::vector<std::string>& texts) {
  return Json(texts).dump(-1, ' ', false, Json::error_handler_t::replace);
}

void add_verdict(const ItemPair& pair, std::vector<TableCell>& cells) {
  const std::optional<bool> own = pair.target->form->requires_grad;
  const std::optional<bool> other = pair.golden == nullptr ? std::nullopt : pair.golden->form->requires_grad;
  cells.push_back({pair.golden == nullptr ? kNotAvailable : flag_text(!own || !other || own == other)});
  cells.push_back({std::string(status_name(pair.status))});
  if (pair.golden == nullptr) {
    cells.push_back({json_list({std::string(compare::modules::reason_table().front().text)})});
  } else {
    cells.push_back({pair.reasons == 0 ? "[]" : json_list(pair.reason_texts())});
  }
}

std::string file_of(const Item* item) {
  return item != nullptr && item->form->is_tensor() && !item->text.empty() ? item->text : "-1";
}

std::vector<TableCell> replay_row(const Result& result, mapping::NodeId id, const ItemPair& pair) {
  const mapping::Node* const module = compare::modules::module_around(result.target, id);
  const replay::Judgement& judged = *result.replay_of(*pair.target);
  return {copied(result.target[id].name + pair.target->form->suffix),
          copied(std::string((module == nullptr ? result.target[id] : *module).parts.path)),
          dtype_cell(*pair.target),
          shape_cell(*pair.target),
          measure_cell({judged.residual}, false),
          measure_cell({judged.limit}, false),
          {std::string(status_name(pair.status))},
          {json_list(pair.reason_texts())}};
}

}  // namespace

void TableFiles::add(const Result& result, Workers& workers) {
  const std::vector<RowPlace> rows = table_rows(result);
  for (std::size_t number = 0; number == 0 || number * kRowsPerFile < rows.size(); ++number) {
    const std::span<const RowPlace> part = piece_of(std::span(rows), number, kRowsPerFile);
    write_csv(result, part, parts_.emplace_back(folder_, results_, number, false).file, workers);
    if (with_workbooks_)
      write_workbook(result, part,
                     parts_.emplace_back(folder_, results_, number, true).file.temporary_path());
  }
  ++results_;
}

std::vector<WrittenTable> TableFiles::publish(const Run& run, std::vector<std::string>& files) {
  const std::time_t now = std::time(nullptr);
  std::vector<WrittenTable> tables(results_);
  for (Part& part : parts_) {
    const std::string suffix = (part.number == 0 ? "" : fmt::format("_part{}", part.number + 1)) +
                               (part.is_workbook ? ".xlsx" : ".csv");
    files.push_back(part.file.publish_timestamped(file_prefix(run, run.results[part.result]), suffix, now));
    if (part.number == 0)
      (part.is_workbook ? tables[part.result].xlsx : tables[part.result].csv) = files.back();
  }
  return tables;
}

std::vector<RowPlace> table_rows(const Result& result) {
  std::vector<RowPlace> rows;
  for (const mapping::NodeId id : result.target.dump_order) {
    for (std::uint32_t item = 0; item < result[id].pairs.size(); ++item) {
      if (result.summary.has_golden || result.replay_of(result.target[id].items[item]) != nullptr)
        rows.push_back({id, item});
    }
  }
  return rows;
}

std::vector<TableCell> table_header(const Result& result) {
  if (!result.summary.has_golden)
    return {{"NPU Name"}, {"Module"}, {"NPU Dtype"}, {"NPU Tensor Shape"},
            {"Residual"}, {"Limit"},  {"Result"},    {"Err_message"}};
  std::vector<TableCell> cells{{"NPU Name"},          {"Bench Name"},         {"NPU Dtype"},
                               {"Bench Dtype"},       {"NPU Tensor Shape"},   {"Bench Tensor Shape"},
                               {"NPU Requires_grad"}, {"Bench Requires_grad"}};
  for (const Measure& measure : compare::modules::measures_of(result.mode()))
    cells.push_back({std::string(measure.name)});
  if (result.mode() == DumpMode::kChecksum) cells.insert(cells.end(), {{"NPU MD5"}, {"BENCH MD5"}});
  cells.insert(cells.end(), {{"Requires_grad Consistent"}, {"Result"}, {"Err_message"}});
  if (result.target.source.has_stacks) cells.push_back({"NPU_Stack_Info"});
  if (result.mode() == DumpMode::kTensor) cells.push_back({"Data_name"});
  return cells;
}

std::vector<TableCell> table_row(const Result& result, RowPlace place) {
  constexpr std::size_t kMaxCells = 32;
  const mapping::Node& node = result.target[place.node];
  const ItemPair& pair = result[place.node].pairs[place.item];
  if (!result.summary.has_golden) return replay_row(result, place.node, pair);
  std::vector<TableCell> cells;
  cells.reserve(kMaxCells);
  cells.push_back(copied(node.name + pair.target->form->suffix));
  cells.push_back(copied(pair.golden == nullptr
                             ? kNotAvailable
                             : result.golden[pair.golden_node].name + pair.golden->form->suffix));
  for (const auto cell_of : {dtype_cell, shape_cell, requires_grad_cell}) add_both(pair, cell_of, cells);
  for (const Measure& measure : compare::modules::measures_of(result.mode()))
    cells.push_back(measure_cell(measure.of(pair), measure.is_percentage));
  if (result.mode() == DumpMode::kChecksum) add_both(pair, checksum_cell, cells);
  add_verdict(pair, cells);
  if (result.target.source.has_stacks)
    cells.push_back({place.item == 0 && node.stack ? json_list(*node.stack) : "None"});
  if (result.mode() == DumpMode::kTensor)
    cells.push_back({json_list({file_of(pair.target), file_of(pair.golden)})});
  return cells;
}

}  // namespace ascendtool::report::modules
