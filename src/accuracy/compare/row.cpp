#include "accuracy/compare/row.h"

namespace ascendtool::compare {

bool OperatorInfo::is_model_input() const {
  return type == "Data" || type == "AippData" || type == "RefData" || type == "Input";
}

std::string Row::tensor_name() const {
  return port ? fmt::format("{}:{}:{}", operator_name, port->word(), port->index) : operator_name;
}

void Row::add_note(std::string_view text) {
  if (!note.empty() && !text.empty()) note += ',';
  note += text;
}

void Row::fail(Cause why, std::string_view text) {
  cause = why;
  measurement.reset();
  add_note(text);
}

void Row::fail(const FileError& error) {
  fail(Cause::kUnreadable, error.what());
  unreadable.push_back(error);
}

}  // namespace ascendtool::compare
