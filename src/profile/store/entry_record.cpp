#include "profile/store/entry_record.h"

#include "profile/store/bytes.h"
#include "profile/store/entry_fields.h"

namespace ascendtool::profile {

std::string encode_entry(const Entry& entry) { return compress(encode_record(entry)); }

Entry decode_entry(std::string_view data) { return decode_record<Entry, StoredBytes>(decompress(data)); }

}  // namespace ascendtool::profile
