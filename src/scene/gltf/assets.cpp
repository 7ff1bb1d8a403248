#include "scene/gltf/assets.h"

#include <verso/image/file.h>

#include "scene/names.h"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>

namespace verso::scene::gltf {
namespace {

namespace fs = std::filesystem;

std::string unescape(std::string_view uri) {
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

std::vector<std::byte> decode_base64(std::string_view text, const Json& uri) {
    static constexpr uint8_t ignored = 64, invalid = 65;
    static constexpr auto values = [] {
        constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::array<uint8_t, 256> table{};
        table.fill(invalid);
        for (size_t i = 0; i < alphabet.size(); ++i) table[uint8_t(alphabet[i])] = uint8_t(i);
        for (char filler : std::string_view("= \r\n")) table[uint8_t(filler)] = ignored;
        return table;
    }();

    std::vector<std::byte> bytes(text.size() * 3 / 4);
    size_t length = 0;
    uint32_t bits = 0, bit_count = 0;
    for (char letter : text) {
        const uint8_t value = values[uint8_t(letter)];
        if (value == invalid) uri.reject("is not valid base64");
        if (value == ignored) continue;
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
    if (comma == std::string_view::npos || !text.substr(0, comma).ends_with(";base64"))
        uri.reject("is a data URI that is not in base64");
    budget.spend(text.size(), 1, uri.path());
    const std::string_view data = text.substr(comma + 1);
    return data.find('%') == std::string_view::npos ? decode_base64(data, uri) : decode_base64(unescape(data), uri);
}

/// As in "https:", or in a Windows drive's "C:".
bool has_scheme(std::string_view uri) {
    const size_t end = uri.find_first_of(":/\\");
    return end != std::string_view::npos && uri[end] == ':';
}

bool lies_within(const fs::path& path, const fs::path& root) {
    return std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
}

/// The one entry of a folder that differs from `name` in case alone: a model from Windows may spell it either way.
fs::path match_case(const fs::path& folder, const fs::path& name) {
    std::vector<fs::path> matches;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
        if (strcasecmp(entry.path().filename().c_str(), name.c_str()) == 0) matches.push_back(entry.path());
    return matches.size() == 1 ? matches[0] : folder / name;
}

/// Where `name` leads, with every symbolic link followed. It need not exist.
fs::path locate(std::string name, const fs::path& base, const fs::path& root) {
    std::ranges::replace(name, '\\', '/');
    fs::path path;
    for (const fs::path& part : (base / name).lexically_normal())
        path = fs::exists(path / part) || !lies_within(path, root) ? path / part : match_case(path, part);
    return fs::weakly_canonical(path);
}

std::string find_file(const Json& uri, const AssetFolders& folders) {
    const fs::path base = fs::canonical(folders.base), root = fs::canonical(folders.root);
    // A name with a percent sign may be escaped, as it should be, or meant as it stands.
    for (const std::string& name : {unescape(uri.text()), std::string(uri.text())}) {
        if (name.find('\0') != std::string::npos) continue;
        const fs::path path = locate(name, base, root);
        if (!lies_within(path, root))
            uri.reject("is {}, which leads outside {}; to allow that, name a wider folder with --asset-root",
                       quote(uri.text()), quote(root.string()));
        if (fs::exists(path)) return path;
    }
    uri.reject("is {}, and there is no such file in {}; put it there", quote(uri.text()), quote(base.string()));
}

} // namespace

std::vector<std::byte> read_whole_file(const std::string& path, std::string_view what, Budget& budget) {
    std::error_code no_size; // Reading says why.
    const uint64_t size = fs::file_size(path, no_size);
    if (!no_size) budget.spend(size, 1, what.empty() ? "its size" : what);
    Result<std::vector<std::byte>> bytes = read_file(path, no_size ? 0 : size);
    if (bytes) return std::move(*bytes);
    // The message starts with the path, which a model could fill with a terminal's commands.
    const std::string_view reason = std::string_view(bytes.error().message).substr(path.size() + 2);
    refuse(bytes.error().code, "{}{}{}", what, what.empty() ? "" : ": ", reason);
}

std::vector<std::byte> read_json_of(const std::string& path, Budget& budget) {
    struct {
        std::array<char, 4> magic;
        uint32_t version, length, chunk_length, chunk_type;
    } header{};
    std::error_code irregular; // Opening a pipe would wait for a writer.
    const uint64_t size = fs::file_size(path, irregular);
    std::ifstream file(irregular ? "" : path, std::ios::binary);
    file.read(reinterpret_cast<char*>(&header), sizeof header);
    if (header.magic != std::array{'g', 'l', 'T', 'F'} || size < sizeof header + header.chunk_length)
        return read_whole_file(path, "", budget);
    budget.spend(header.chunk_length, 1, "its JSON");
    std::vector<std::byte> json(header.chunk_length);
    file.read(reinterpret_cast<char*>(json.data()), std::ssize(json));
    return json;
}

std::string locate_uri(const Json& uri, const AssetFolders& folders) {
    const std::string_view text = uri.text();
    if (text.starts_with("data:")) return {};
    if (has_scheme(text))
        uri.reject("is {}; only data URIs and relative paths are read, so put the file beside the model", quote(text));
    if (folders.root.empty()) uri.reject("is {}, but no asset root was given to look in", quote(text));
    constexpr size_t longest_path = 4096;
    if (text.size() > longest_path) uri.reject("is a path longer than the limit of {} bytes", longest_path);
    try {
        return find_file(uri, folders);
    } catch (const fs::filesystem_error& error) {
        uri.reject("is {}, which cannot be reached: {}: {}", quote(text), quote(error.path1().string()),
                   error.code().message());
    }
}

std::vector<std::byte> read_uri(const Json& uri, const std::string& path, Budget& budget) {
    if (path.empty()) return read_data_uri(uri, budget);
    return read_whole_file(path, fmt::format("{} {}", uri.path(), quote(uri.text())), budget);
}

AssetFolders folders_of(const std::string& model_path, const std::string& root) {
    const std::string folder = fs::path(model_path).parent_path() / ".";
    return {folder, root.empty() ? folder : root};
}

} // namespace verso::scene::gltf
