#include "profile/store/capture_record.h"

#include "profile/store/bytes.h"

namespace ascendtool::profile {

std::string encode_entry(const RankCapture& entry) { return compress(encode_record(entry)); }

RankCapture decode_entry(std::string_view data) {
  return decode_record<RankCapture, StoredBytes>(decompress(data));
}

}  // namespace ascendtool::profile
