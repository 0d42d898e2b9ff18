#include "accuracy/dump/framework/entry_reader.h"

#include <algorithm>
#include <limits>

#include "accuracy/dump/framework/node_name.h"
#include "base/error.h"
#include "base/text/text.h"

namespace ascendtool::dump {
namespace {

/// Every item of a list repeats the keys that lead to it, so long keys would take far more memory than the
/// file does.
constexpr std::size_t kMaxSuffixBytes = 1 << 10;
/// An item can take two bytes in the file, and hundreds in memory.
constexpr std::size_t kMaxItems = 1'000'000;
/// The items are counted in advance only for an entry with this many. Counting is faster than storing, but a
/// usual entry does not need it.
constexpr std::size_t kManyItems = 1000;

/// No file name has this character.
constexpr char kBeforeChecksum = '\0';

/// Old dumps write values that are not finite in quotes. A boolean tensor has true and false as its extremes.
std::optional<double> number_of(const JsonValue& value) {
  if (const std::optional<double> number = value.real()) return number;
  if (value.is_boolean()) return static_cast<double>(value.integer().value_or(0));
  const std::optional<std::string_view> text = value.text();
  return text ? parse_real(*text) : std::nullopt;
}

std::string_view kind_of_value(const JsonValue& value, std::string_view type) {
  if (value.is_null()) return "NoneType";
  if (value.is_boolean()) return "bool";
  if (value.is_array()) return "list";
  if (value.is_object()) return "dict";
  if (!value.text()) return value.is_fraction() ? "float" : "int";
  return contains(type, "float") && number_of(value) ? "float" : "str";
}

std::size_t count_items(const JsonValue& value) {
  if (!value.is_array() && (!value.is_object() || value["type"].text())) return 1;
  std::size_t count = 0;
  for (JsonElements remaining = value.elements(); !remaining.empty();)
    count += count_items(remaining.pop_front());
  for (JsonMembers remaining = value.members(); !remaining.empty();)
    count += count_items(remaining.pop_front());
  return count;
}

void derive_fields(ItemForm& form) {
  form.plain_dtype = plain_dtype_of(form.dtype);
  if (!form.is_tensor()) return;
  form.element_type = element_type_by_name(form.plain_dtype);
  form.is_float = contains(form.plain_dtype, "float");
  form.count = 1;
  for (const std::string_view extent :
       split(std::string_view(form.shape).substr(1, form.shape.size() - 2), ',')) {
    form.count *= parse_real(extent).value_or(1);
    if (!extent.empty()) form.extents.push_back(parse_integer(trim(extent)).value_or(-1));
  }
}

/// The task `nan_check` only says whether there was a NaN or an overflow. It says null if it could not check.
void read_nan_flag(const JsonValue& flag, Item& item) {
  const std::optional<std::int64_t> number = flag.integer();
  if (!number) return;
  item.is_checked_for_nan = true;
  for (const Statistic statistic : kAllStatistics) {
    if (*number != 0) item.set(statistic, std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace

void EntryReader::keep_checksums_or_files(DumpMode mode, std::vector<Entry>& entries) const {
  if (!saw_checksum_) return;
  for (Entry& entry : entries) {
    for (Item& item : entry.items) {
      if (!item.form->is_tensor()) continue;
      const std::size_t end_of_file = std::min(item.text.find(kBeforeChecksum), item.text.size());
      if (mode == DumpMode::kChecksum) {
        item.text.erase(0, end_of_file + 1);
      } else {
        item.text.resize(end_of_file);
      }
    }
  }
}

Entry EntryReader::read(NameId id, std::string_view name, const JsonValue& value) {
  if (!value.is_object() && !value.is_null()) fail_file(path_, "the data of {} is not an object", name);
  name_ = name;
  entry_value_ = value;
  entry_.name = id;
  entry_.items.clear();
  entry_.transfers.clear();
  const Pass pass = parse_node_name(name).pass;
  if (pass == Pass::kGradients) {
    add_gradients(value);
  } else {
    for (const std::string_view key : {"input_args", "input_kwargs", "input"})
      add_group(value[key], ItemGroup::kInput, ".input");
    add_group(value["parameters"], ItemGroup::kParameter, ".parameters");
    add_group(value["output"], ItemGroup::kOutput, ".output");
  }
  if (const JsonValue flag = value["is_nan"]) {
    for (Item& item : entry_.items) {
      if (item.form->is_result() && item.form->is_float) read_nan_flag(flag, item);
    }
  }
  return entry_;
}

void EntryReader::add_gradients(const JsonValue& parameters) {
  form_.group = ItemGroup::kGradient;
  parameters.for_each_member([&](std::string_view key, const JsonValue& gradients) {
    const std::vector<JsonValue> list = gradients.items();
    form_.suffix.clear();
    if (gradients.is_array() || gradients.is_object())
      flatten_as(key, list.size() == 1 ? list.front() : gradients, 1);
  });
}

void EntryReader::add_group(const JsonValue& value, ItemGroup group, std::string_view prefix) {
  form_.group = group;
  form_.suffix = prefix;
  if (value["type"].text()) {
    flatten_as("0", value, 1);  // Old dumps do not put a single output into a list.
  } else if (!value.is_null()) {
    flatten(value, 0);
  }
}

void EntryReader::flatten_as(std::string_view key, const JsonValue& value, std::size_t depth) {
  const std::size_t length = form_.suffix.size();
  form_.suffix.append(".").append(key);
  if (form_.suffix.size() > kMaxSuffixBytes) {
    fail_file(path_, "{} has an item whose keys and indexes are together longer than the limit of 1 KiB",
              name_);
  }
  flatten(value, depth);
  form_.suffix.resize(length);
}

// The limit on the length of the suffix also limits the depth of this recursion.
void EntryReader::flatten(const JsonValue& value, std::size_t depth) {
  if (value.is_array()) {
    JsonElements remaining = value.elements();
    for (std::size_t i = 0; !remaining.empty(); ++i)
      flatten_as(std::to_string(i), remaining.pop_front(), depth + 1);
  } else if (!value.is_object() || value["type"].text()) {
    add_item(value, depth > 1);
  } else if (value["class_type"].text() == "torch.distributed.P2POp") {
    const bool sends = contains(value["op"].text().value_or(""), "send");
    if (const auto peer = value["peer"].integer()) entry_.transfers.push_back({sends, *peer});
    flatten(value["tensor"], depth);
  } else {
    value.for_each_member(
        [&](std::string_view key, const JsonValue& member) { flatten_as(key, member, depth + 1); });
  }
}

void EntryReader::add_item(const JsonValue& value, bool nested) {
  if (entry_.items.size() == kManyItems && count_items(entry_value_) > kMaxItems)
    fail_file(path_, "{} has more than the limit of 1,000,000 arguments and results", name_);
  form_.nested = nested;
  form_.type = value["type"].text().value_or("");
  form_.dtype.clear();
  form_.shape.clear();
  form_.requires_grad.reset();
  Item& item = entry_.items.emplace_back();
  if (value["dtype"]) return read_tensor(value, item);
  if (!value.is_null() && (!value.is_object() || value["value"]))
    return read_scalar(value.is_object() ? value["value"] : value, item);
  form_.kind = value.is_null() ? ItemKind::kNull : ItemKind::kOther;
  if (const JsonValue ranks = value["group_ranks"]) item.text = ranks.compact();
  item.form = stored_form();
}

void EntryReader::read_tensor(const JsonValue& value, Item& item) {
  form_.kind = ItemKind::kTensor;
  form_.dtype = value["dtype"].text().value_or("");
  form_.shape = "[";
  for (JsonElements extents = value["shape"].elements(); !extents.empty();) {
    const JsonValue extent = extents.pop_front();
    const std::optional<std::int64_t> number = extent.integer();
    form_.shape.append(form_.shape.size() > 1 ? ", " : "")
        .append(number ? std::to_string(*number) : extent.compact());
  }
  form_.shape += ']';
  if (const auto flag = value["requires_grad"].integer()) form_.requires_grad = *flag != 0;
  item.form = stored_form();

  const JsonValue checksum = value["md5"];
  saw_checksum_ = saw_checksum_ || checksum;
  item.text = value["data_name"].text().value_or("");
  if (checksum) item.text.append(1, kBeforeChecksum).append(checksum.text().value_or(""));
  read_statistics(value, item);
  // A parallel merge writes this mark in place of the statistics.
  item.is_partial_sum = !item[Statistic::kMax] && value["is_partial_sum"].integer().value_or(0) != 0;
}

void EntryReader::read_statistics(const JsonValue& value, Item& item) const {
  // The usual dumper writes null for what it did not compute. It differs from that of graph mode in writing
  // `requires_grad`, and it runs MindSpore too.
  const ItemForm& form = *item.form;
  const bool null_is_nan = may_be_graph_mode_ && !form.requires_grad && !form.type.starts_with("mindspore") &&
                           form.is_float && form.count > 0 && form.element_type &&
                           traits(*form.element_type).bits >= 16;
  for (const Statistic statistic : kAllStatistics) {
    const JsonValue written = value[statistic_name(statistic)];
    if (const std::optional<double> number = number_of(written)) {
      item.set(statistic, *number);
    } else if (null_is_nan && written && written.is_null()) {
      item.set(statistic, std::numeric_limits<double>::quiet_NaN());
    }
  }
  if (!item[Statistic::kMax]) read_nan_flag(value["is_nan"], item);
}

void EntryReader::read_scalar(const JsonValue& value, Item& item) {
  form_.kind = ItemKind::kScalar;
  form_.dtype = kind_of_value(value, form_.type);
  item.form = stored_form();
  const std::optional<std::string_view> text = value.text();
  item.text = text ? std::string(*text) : value.compact();
  const std::optional<double> number =
      form_.dtype == "int" || form_.dtype == "float" ? number_of(value) : std::nullopt;
  for (const Statistic statistic : kAllStatistics) {
    if (number) item.set(statistic, *number);
  }
}

const ItemForm* EntryReader::stored_form() {
  const char flag = !form_.requires_grad ? '-' : *form_.requires_grad ? 'y' : 'n';
  key_ = {static_cast<char>(form_.kind), static_cast<char>(form_.group), form_.nested ? 'y' : 'n', flag};
  for (const std::string* text : {&form_.suffix, &form_.type, &form_.dtype, &form_.shape})
    key_.append(*text) += '\0';
  const ItemForm*& stored = form_by_key_[key_];
  if (stored == nullptr) {
    derive_fields(forms_->emplace_back(form_));
    stored = &forms_->back();
  }
  return stored;
}

}  // namespace ascendtool::dump
