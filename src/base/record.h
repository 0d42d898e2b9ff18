#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/byte_coding.h"
#include "base/error.h"

// This encodes values as bytes without loss. To be encoded, a struct needs a function `fields` in its own
// namespace that ties its members.

/// Defines `fields` for a struct, given a name for each of its members in order. If a member is added, the
/// definition no longer compiles. Stored formats list their members by hand, because their order must not
/// change.
#define ASCENDTOOL_ALL_FIELDS(Type, ...)      \
  auto fields(MaybeConst<Type> auto& whole) { \
    auto& [__VA_ARGS__] = whole;              \
    return std::tie(__VA_ARGS__);             \
  }

namespace ascendtool {

template <class Item, class Type>
concept MaybeConst = std::is_same_v<std::remove_const_t<Item>, Type>;

struct RecordWriter {
  ByteWriter out;

  template <class Item>
  void put(const Item& item) {
    if constexpr (std::is_integral_v<Item> || std::is_enum_v<Item>) {
      out.signed_number(static_cast<std::int64_t>(item));
    } else {
      std::apply([&](const auto&... field) { (put(field), ...); }, fields(item));
    }
  }
  void put(double value) { out.real(value); }
  void put(const std::string& text) { out.text(text); }
  void put(const FileError& error) {
    put(error.path());
    put(error.cause());
  }
  template <class Key, class Item>
  void put(const std::map<Key, Item>& items) {
    out.number(items.size());
    for (const auto& [key, item] : items) {
      put(key);
      put(item);
    }
  }
  template <class Item>
  void put(const std::optional<Item>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <class Item, std::size_t Size>
  void put(const std::array<Item, Size>& items) {
    for (const Item& item : items) put(item);
  }
  template <class Item>
  void put(const std::vector<Item>& items) {
    out.number(items.size());
    for (const Item& item : items) put(item);
  }
};

template <class Origin>
struct RecordReader {
  BasicByteReader<Origin> in;

  template <class Item>
  Item take() {
    if constexpr (std::is_same_v<Item, FileError>) {
      auto path = take<std::string>();
      return {std::move(path), take<std::string>()};
    } else {
      Item item{};
      get(item);
      return item;
    }
  }

  template <class Item>
  void get(Item& item) {
    if constexpr (std::is_integral_v<Item> || std::is_enum_v<Item>) {
      item = static_cast<Item>(in.signed_number());
    } else {
      std::apply([&](auto&... field) { (get(field), ...); }, fields(item));
    }
  }
  void get(double& value) { value = in.real(); }
  void get(std::string& text) { text = in.text(); }
  template <class Key, class Item>
  void get(std::map<Key, Item>& items) {
    for (std::size_t count = in.count(); count > 0; --count) get(items[take<Key>()]);
  }
  template <class Item>
  void get(std::optional<Item>& item) {
    if (take<bool>()) item = take<Item>();
  }
  template <class Item, std::size_t Size>
  void get(std::array<Item, Size>& items) {
    for (Item& item : items) get(item);
  }
  template <class Item>
  void get(std::vector<Item>& items) {
    for (std::size_t count = in.count(); count > 0; --count) items.push_back(take<Item>());
  }
};

template <class Item>
std::string encode_record(const Item& item) {
  RecordWriter writer;
  writer.put(item);
  return writer.out.bytes();
}

/// Calls `Origin::fail()` if the bytes are not a valid record.
template <class Item, class Origin>
Item decode_record(std::string_view bytes) {
  return RecordReader<Origin>{BasicByteReader<Origin>(bytes)}.template take<Item>();
}

}  // namespace ascendtool
