#include "scene/files/budget.h"

#include <verso/image/file.h>

#include "platform/paths.h"

namespace verso::scene {

std::vector<std::byte> read_whole_file(const std::string& path, std::string_view what, Budget& budget) {
    std::error_code no_size; // Reading says why.
    const uint64_t size = std::filesystem::file_size(platform::path_of(path), no_size);
    if (!no_size) budget.spend(size, 1, what.empty() ? "its size" : what);
    Result<std::vector<std::byte>> bytes = read_file(path, no_size ? 0 : size);
    if (bytes) return std::move(*bytes);
    // The message starts with the path, which a model could fill with a terminal's commands.
    const std::string_view reason = std::string_view(bytes.error().message).substr(path.size() + 2);
    refuse(bytes.error().code, "{}{}{}", what, what.empty() ? "" : ": ", reason);
}

} // namespace verso::scene
