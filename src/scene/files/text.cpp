#include "scene/files/text.h"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <memory>

namespace verso::scene {
namespace {

const uint8_t* octets_of(std::string_view text) { return reinterpret_cast<const uint8_t*>(text.data()); }

} // namespace

std::string ascii_lower(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z') letter = char(letter - 'A' + 'a');
    return lower;
}

std::string to_utf8(std::string_view bytes) {
    std::string text;
    text.reserve(bytes.size());
    while (!bytes.empty()) {
        int32_t code = 0;
        const ptrdiff_t length = utf8proc_iterate(octets_of(bytes), std::ssize(bytes), &code);
        std::array<uint8_t, 4> letter{};
        text.append(letter.begin(),
                    letter.begin() + utf8proc_encode_char(length > 0 ? code : uint8_t(bytes[0]), letter.data()));
        bytes.remove_prefix(length > 0 ? length : 1);
    }
    return text;
}

std::string name_key(std::string_view name) {
    const std::string text = to_utf8(name);
    uint8_t* folded = nullptr;
    const ptrdiff_t length = utf8proc_map(octets_of(text), std::ssize(text), &folded,
                                          utf8proc_option_t(UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD));
    const std::unique_ptr<uint8_t, void (*)(void*)> owner(folded, std::free);
    if (length < 0) throw std::bad_alloc();
    return {folded, folded + length};
}

std::string unescape_uri(std::string_view uri) {
    std::string text;
    for (size_t i = 0; i < uri.size(); ++i) {
        const char* digits = uri.data() + i + 1;
        uint8_t code = 0;
        if (uri[i] == '%' && i + 2 < uri.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
            text += char(code);
            i += 2;
        } else {
            text += uri[i];
        }
    }
    return text;
}

} // namespace verso::scene
