#include "platform/posix/descriptors.h"

#include <fcntl.h>
#include <unistd.h>

namespace verso::platform {

/// macOS cannot give such a file a name later.
int open_nameless_file(const std::string& /*folder*/) { return -1; }

std::string path_of_nameless_file(int descriptor) { return "/dev/fd/" + std::to_string(descriptor); }

bool open_private_pipe(std::array<int, 2>& ends) {
    if (pipe(ends.data()) != 0) return false;
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    return true;
}

} // namespace verso::platform
