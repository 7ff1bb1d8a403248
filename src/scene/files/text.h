// The spellings that one name can have.
#pragma once

#include <verso/base/bytes.h>

#include <string>

namespace verso::scene {

inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

std::string ascii_lower(std::string_view text);

/// UTF-8 as it is, and any other byte as the Latin-1 letter that it would be.
std::string to_utf8(std::string_view bytes);

/// Equal for names that Windows or macOS would take for one file: those that differ in case, in whether accents are
/// letters of their own, or in being Latin-1.
std::string name_key(std::string_view name);

/// Turns each %20 and its like into its byte. Any other percent sign stays.
std::string unescape_uri(std::string_view uri);

} // namespace verso::scene
