#include <verso/image/file.h>

#include "base/file_error.h"
#include "image/codecs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <new>

namespace verso {

Result<std::vector<std::byte>> read_file(const std::string& path, uint64_t limit) try {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return failure_to("open", path);
    const std::unique_ptr<int, void (*)(int*)> closer(&descriptor, [](int* opened) { close(*opened); });
    struct stat status{};
    if (fstat(descriptor, &status) != 0) return failure_to("read", path);
    if (!S_ISREG(status.st_mode))
        return fail(ErrorCode::bad_file, "{}: this is a {}, not a file", path,
                    S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
    if (uint64_t(status.st_size) > limit)
        return fail(ErrorCode::limit_exceeded, "{}: its {} bytes are past the limit of {}: make it smaller", path,
                    status.st_size, limit);

    std::vector<std::byte> bytes = image::allocate_bytes(status.st_size);
    for (size_t done = 0; done < bytes.size();) {
        const ssize_t count = read(descriptor, &bytes[done], bytes.size() - done);
        if (count < 0 && errno != EINTR) return failure_to("read", path);
        if (count == 0) bytes.resize(done);
        if (count > 0) done += count;
    }
    return bytes;
} catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "{}: there is not enough memory to read it: free some", path);
}

} // namespace verso
