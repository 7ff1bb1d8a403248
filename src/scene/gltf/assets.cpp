#include "scene/gltf/assets.h"

#include "platform/paths.h"
#include "scene/files/text.h"
#include "scene/names.h"

#include <filesystem>
#include <fstream>

namespace verso::scene::gltf {
namespace {

namespace fs = std::filesystem;

std::vector<std::byte> decode_base64(std::string_view text, const Json& uri) {
    static constexpr uint8_t blank = 64, padding = 65, invalid = 66;
    static constexpr auto values = [] {
        constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<uint8_t, 256> table{};
        table.fill(invalid);
        for (size_t i = 0; i < alphabet.size(); ++i) table[uint8_t(alphabet[i])] = uint8_t(i);
        table['-'] = table['+'], table['_'] = table['/']; // The alphabet for URLs.
        for (char letter : std::string_view(" \t\r\n")) table[uint8_t(letter)] = blank;
        table['='] = padding;
        return table;
    }();

    std::vector<std::byte> bytes(text.size() * 3 / 4);
    size_t length = 0;
    uint32_t bits = 0, bit_count = 0;
    for (char letter : text) {
        const uint8_t value = values[uint8_t(letter)];
        if (value >= blank) {
            if (value == invalid) uri.reject("is not valid base64");
            if (value == padding) bit_count = 0; // Pieces that were encoded apart may follow each other.
            continue;
        }
        bits = bits << 6 | value;
        bit_count += 6;
        if (bit_count >= 8) bytes[length++] = std::byte(bits >> (bit_count -= 8));
    }
    bytes.resize(length);
    return bytes;
}

std::vector<std::byte> read_data_uri(const Json& uri, Budget& budget) {
    const std::string_view text = uri.text();
    const size_t comma = text.find(',');
    if (comma == std::string_view::npos) uri.reject("is a data URI with no comma before its data");
    budget.spend(text.size(), 1, uri.path());
    std::string_view data = text.substr(comma + 1);
    std::string unescaped;
    if (data.find('%') != std::string_view::npos) data = unescaped = unescape_uri(data);
    if (ascii_lower(text.substr(0, comma)).find("base64") != std::string::npos) return decode_base64(data, uri);
    return {bytes_of(data).begin(), bytes_of(data).end()};
}

} // namespace

std::vector<std::byte> read_json_of(const std::string& path, Budget& budget) {
    struct {
        std::array<char, 4> magic;
        uint32_t version, length, chunk_length, chunk_type;
    } header{};
    std::error_code irregular; // Opening a pipe would wait for a writer.
    const uint64_t size = fs::file_size(platform::path_of(path), irregular);
    std::ifstream file(platform::path_of(irregular ? "" : path), std::ios::binary);
    file.read(reinterpret_cast<char*>(&header), sizeof header);
    if (header.magic != std::array{'g', 'l', 'T', 'F'} || size < sizeof header + header.chunk_length)
        return read_whole_file(path, "", budget);
    budget.spend(header.chunk_length, 1, "its JSON");
    std::vector<std::byte> json(header.chunk_length);
    file.read(reinterpret_cast<char*>(json.data()), std::ssize(json));
    return json;
}

bool is_data_uri(const Json& uri) { return ascii_lower(uri.text().substr(0, 5)) == "data:"; }

std::vector<std::byte> read_uri(const Json& uri, const std::string& path, Budget& budget) {
    if (path.empty()) return read_data_uri(uri, budget);
    return read_whole_file(path, fmt::format("{} {}", uri.path(), quote(uri.text())), budget);
}

} // namespace verso::scene::gltf
