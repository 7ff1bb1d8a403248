#include "base/input_file.h"

#include "base/file_error.h"
#include "base/large_vectors.h"
#include "platform/files.h"
#include "platform/pages.h"

#include <new>

namespace verso {

std::vector<std::byte> allocate_bytes(size_t count) {
    std::vector<std::byte> bytes;
    reserve_large(bytes, count);
    constexpr size_t worth_a_call = 256 << 10;
    if (count >= worth_a_call) platform::prefault({bytes.data(), count});
    bytes.resize(count);
    return bytes;
}

Result<std::vector<std::byte>> read_whole_file(const std::string& path, uint64_t limit) try {
    using Kind = platform::InputFile::Kind;
    platform::InputFile file;
    VERSO_TRY(check_file_call(file.open(path), "open", path));
    if (file.kind() != Kind::regular)
        return fail(ErrorCode::bad_file, "{}: this is a {}, not a file", path,
                    file.kind() == Kind::folder ? "folder" : "pipe or device");
    if (file.size() > limit)
        return fail(ErrorCode::limit_exceeded, "{}: its {} bytes are past the limit of {}: make it smaller", path,
                    file.size(), limit);

    std::vector<std::byte> bytes = allocate_bytes(file.size());
    std::span<std::byte> filled = bytes;
    VERSO_TRY(check_file_call(file.read(filled), "read", path));
    bytes.resize(filled.size());
    return bytes;
} catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "{}: there is not enough memory to read it: free some", path);
}

} // namespace verso
