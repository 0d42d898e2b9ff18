#include "accuracy/plugin/host.h"

#include <fmt/core.h>

#include <algorithm>

namespace ascendtool::embedded {
std::string_view plugin_host();
}

namespace ascendtool::plugin {
namespace {

/// Importing numpy from a network file system can take far longer than any call.
constexpr std::chrono::duration<double> kStartPatience{120};
/// A plug-in that always hangs would otherwise cost the timeout for every row.
constexpr int kMostHangsInARow = 3;

TensorView array_of(const nlohmann::json& description, std::string bytes) {
  const auto dtype = description.at("dtype").get<std::string>();
  const auto shape = description.at("shape").get<Shape>();
  const std::optional<ElementType> type = element_type_by_name(dtype);
  if (!type) throw PluginFailure("it returned values of type " + dtype + ", which cannot be compared");
  const auto count = static_cast<std::size_t>(checked_element_count(shape).value_or(0));
  if (count == 0 || count * traits(*type).bytes() != bytes.size())
    throw PluginFailure("it returned an empty array");
  return dense_view(*type, Storage(std::move(bytes)), shape);
}

}  // namespace

Host::Host(double timeout_seconds) : timeout_(timeout_seconds) { start(); }

void Host::start() {
  child_ = std::make_unique<PythonChild>(embedded::plugin_host(), std::max(kStartPatience, timeout_));
  receive();
  child_->set_patience(timeout_);
}

Host::Reply Host::call(const std::string& script, nlohmann::json head, std::span<const Array> arrays) {
  int& hangs = hangs_in_a_row_[script];
  if (hangs == kMostHangsInARow)
    throw PluginFailure(fmt::format("not called again after it hung {} times in a row", hangs));
  const int earlier_hangs = std::exchange(hangs, 0);
  try {
    if (!child_) start();
    head["script"] = script;
    send(std::move(head), arrays);
    return receive();
  } catch (const ChildLost& lost) {
    child_.reset();
    if (lost.hung()) hangs = earlier_hangs + 1;
    throw;
  } catch (const nlohmann::json::exception&) {
    child_.reset();
    throw PluginFailure("it wrote to the channel that its results travel on");
  }
}

void Host::send(nlohmann::json head, std::span<const Array> arrays) {
  for (const Array& array : arrays)
    head["arrays"].push_back({{"dtype", array.dtype}, {"bytes", array.bytes.size()}});
  const std::string text = head.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  const std::uint64_t length = text.size();
  child_->send(std::string(reinterpret_cast<const char*>(&length), sizeof length) + text);
  for (const Array& array : arrays) child_->send(array.bytes);
}

Host::Reply Host::receive() {
  const auto length = load_unaligned<std::uint64_t>(child_->receive(sizeof(std::uint64_t)).data());
  Reply reply{nlohmann::json::parse(child_->receive(length))};
  for (const nlohmann::json& array : reply.head.at("arrays")) {
    reply.arrays.push_back(array_of(array, child_->receive(array.at("bytes").get<std::size_t>())));
  }
  if (reply.head.contains("error")) throw PluginFailure(reply.head["error"].get<std::string>());
  return reply;
}

}  // namespace ascendtool::plugin
