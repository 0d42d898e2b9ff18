#include "model/ge_attributes.h"

#include <array>
#include <utility>

#include "base/error.h"

namespace ascendtool::model {
namespace {

constexpr Field kEntryKey{1, "key"};
constexpr Field kEntryValue{2, "value"};
// Of AttrDef; its list has the last three too.
constexpr Field kList{1, "list"};
constexpr Field kString{2, "s"};
constexpr Field kInteger{3, "i"};
constexpr Field kBoolean{5, "b"};

constexpr std::string_view kNamesKey = "attr_name_enum";
constexpr std::string_view kStringsKey = "attr_value_enum";
constexpr std::string_view kHasStringsKey = "attrs_use_string_value";
constexpr std::array kTableKeys{kNamesKey, kStringsKey, kHasStringsKey};

/// A few short strings take little more than their entry in the file. Not counting them spares the threads a
/// fight.
constexpr std::size_t kUsualStringBytes = 256;
constexpr std::uint64_t kMostDecodedBytes = 512 << 20;

void read_value(MessageReader& reader, Attribute& attribute) {
  for (reader.enter(); reader.next();) {
    if (reader.is(kString)) {
      if (const auto text = reader.text()) reader.append(attribute.texts, std::string(*text), kValues);
    } else if (reader.is(kInteger) || reader.is(kBoolean)) {
      reader.append_integers(attribute.numbers);
    } else if (reader.is(kList) && !attribute.is_list) {
      attribute.is_list = true;
      read_value(reader, attribute);
    }
  }
}

const Attribute& table_of(const Attributes& of_model, std::string_view key) {
  static const Attribute kEmpty;
  const Attribute* const table = of_model.find(key);
  return table == nullptr ? kEmpty : *table;
}

/// Each byte is a digit of base 127 plus one, the least significant first.
std::uint64_t decode_index(std::string_view digits) {
  std::uint64_t index = 0;
  for (std::size_t i = digits.size(); i-- > 0;)
    index = index * 127 + static_cast<unsigned char>(digits[i]) - 1;
  return index;
}

}  // namespace

AttributeKeys GeAttributeReader::table_keys() { return kTableKeys; }

GeAttributeReader::GeAttributeReader(AttributeKeys keys, Attributes of_model, std::string path)
    : keys_(keys),
      path_(std::move(path)),
      of_model_(std::move(of_model)),
      strings_(table_of(of_model_, kStringsKey).texts) {
  const std::vector<std::string>& names = table_of(of_model_, kNamesKey).texts;
  const std::vector<std::int64_t>& has_strings = table_of(of_model_, kHasStringsKey).numbers;
  for (std::size_t i = 0; i < names.size(); ++i)
    coded_keys_.push_back({match_key(names[i], keys_), i < has_strings.size() && has_strings[i] != 0});
}

GeAttributeReader::Key GeAttributeReader::look_up(std::string_view written) const {
  if (written.starts_with('\0')) {
    const std::uint64_t index = decode_index(written.substr(1));
    if (index >= coded_keys_.size())
      throw FileError(path_, "is damaged: a compressed attribute has a name that attr_name_enum lacks");
    return coded_keys_[index];
  }
  return {match_key(written, keys_)};
}

void GeAttributeReader::decode_strings(Attribute& attribute) {
  for (const std::int64_t index : std::exchange(attribute.numbers, {})) {
    if (index < 0 || index >= std::ssize(strings_))
      fail_file(path_, "is damaged: the compressed attribute {} has a value that attr_value_enum lacks",
                attribute.key);
    const std::string& text = strings_[static_cast<std::size_t>(index)];
    const std::size_t bytes = text.size() + sizeof(std::string);
    const bool is_usual = attribute.texts.size() < 2 && bytes <= kUsualStringBytes;
    if (!is_usual && decoded_bytes_.fetch_add(bytes) + bytes > kMostDecodedBytes)
      throw FileError(path_, "has compressed attributes that expand beyond the limit of 512 MiB");
    attribute.texts.push_back(text);
  }
}

void GeAttributeReader::read_entry(MessageReader& reader, AttributeCollector& collector) {
  std::optional<Key> key;
  std::string owner;  // a copy, since the key's text does not outlive the reading of the value
  Attribute attribute;
  for (reader.enter(); reader.next();) {
    if (reader.is(kEntryKey)) {
      key = look_up(reader.text().value_or(""));
      if (!key->owner.empty()) owner = key->owner;
    } else if (reader.is(kEntryValue) && (!key || !key->key.empty())) {
      read_value(reader, attribute);
    }
  }
  if (!key || key->key.empty()) return;
  attribute.key = key->key;
  if (key->has_coded_strings) decode_strings(attribute);
  collector.add(std::move(attribute), owner);
}

}  // namespace ascendtool::model
