#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>

#include <utility>

#include "base/error.h"
#include "model/encoding/message_reader.h"

namespace ascendtool::model {
namespace {

using protozero::pbf_wire_type;

class WireReader final : public MessageReader {
 public:
  WireReader(std::string_view bytes, std::string path) : MessageReader(std::move(path)) {
    open_.emplace_back(bytes.data(), bytes.size());
  }

  std::unique_ptr<MessageReader> fork() const override { return std::make_unique<WireReader>(*this); }

  bool enter() override {
    check(open_.size() + 1, kNesting);
    const std::string_view bytes = text().value_or("");
    const bool is_message = !std::exchange(is_value_unread_, false);
    if (!is_message) guarded([&] { open_.back().skip(); });
    open_.emplace_back(bytes.data(), bytes.size());
    return is_message;
  }

  bool next() override {
    is_value_unread_ = guarded([&] {
      if (is_value_unread_) open_.back().skip();
      return open_.back().next();
    });
    if (is_value_unread_) {
      set_field(open_.back().tag());
    } else {
      open_.pop_back();
    }
    return is_value_unread_;
  }

  std::optional<std::string_view> text() override {
    if (!take(pbf_wire_type::length_delimited)) return std::nullopt;
    const protozero::data_view bytes = guarded([&] { return open_.back().get_view(); });
    return std::string_view(bytes.data(), bytes.size());
  }

  std::optional<std::int64_t> integer() override {
    if (!take(pbf_wire_type::varint)) return std::nullopt;
    return guarded([&] { return open_.back().get_int64(); });
  }

  bool append_integers(std::vector<std::int64_t>& numbers) override {
    if (!take(pbf_wire_type::length_delimited)) return MessageReader::append_integers(numbers);
    guarded([&] {
      const auto packed = open_.back().get_packed_int64();
      const std::size_t count = packed.size();
      check(numbers.size() + count, kValues);
      if (numbers.empty()) numbers.reserve(count);
      for (const std::int64_t number : packed) numbers.push_back(number);
    });
    return true;
  }

 private:
  bool take(pbf_wire_type type) {
    if (!is_value_unread_ || open_.back().wire_type() != type) return false;
    is_value_unread_ = false;
    return true;
  }

  template <class Step>
  std::invoke_result_t<Step> guarded(const Step& step) {
    try {
      return step();
    } catch (const protozero::end_of_buffer_exception&) {
      throw FileError(path(), "is truncated or damaged: a protobuf field runs past the end of its message");
    } catch (const protozero::exception&) {
      throw FileError(path(), "is damaged: it holds bytes that are no protobuf field");
    }
  }

  std::vector<protozero::pbf_reader> open_;
  bool is_value_unread_ = false;
};

}  // namespace

std::unique_ptr<MessageReader> make_wire_reader(std::string_view bytes, const std::string& path) {
  return std::make_unique<WireReader>(bytes, path);
}

}  // namespace ascendtool::model
