#include "base/formats/json.h"
#include "model/encoding/message_reader.h"

namespace ascendtool::model {
namespace {

class JsonReader final : public MessageReader {
 public:
  JsonReader(const std::string& text, const std::string& path)
      : MessageReader(path),
        document_(std::make_shared<JsonDocument>(text, path)),
        open_{{.members = document_->root().members()}} {}

  std::unique_ptr<MessageReader> fork() const override { return std::make_unique<JsonReader>(*this); }

  // The document has its own limit on depth, so kNesting is not checked here.
  bool enter() override {
    open_.push_back({.members = value_.members()});
    return value_.is_object() || value_.is_null();
  }

  bool next() override {
    Level& level = open_.back();
    while (level.items.empty()) {
      if (level.members.empty()) {
        open_.pop_back();
        return false;
      }
      level.key = level.members.front_key();
      value_ = level.members.pop_front();
      if (!value_.is_array()) {
        set_field(level.key);
        return true;
      }
      level.items = value_.elements();
    }
    set_field(level.key);
    value_ = level.items.pop_front();
    return true;
  }

  std::optional<std::string_view> text() override { return value_.text(); }
  std::optional<std::int64_t> integer() override { return value_.integer(); }

 private:
  struct Level {
    JsonMembers members;
    std::string_view key;
    JsonElements items;  ///< the remaining elements of the array under `key`
  };

  std::shared_ptr<const JsonDocument> document_;
  std::vector<Level> open_;
  JsonValue value_;
};

}  // namespace

std::unique_ptr<MessageReader> make_json_reader(const std::string& text, const std::string& path) {
  return std::make_unique<JsonReader>(text, path);
}

}  // namespace ascendtool::model
