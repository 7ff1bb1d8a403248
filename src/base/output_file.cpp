#include <verso/base/output_file.h>

#include "base/file_error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

namespace verso {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const std::string& path) { return fs::path(path).parent_path() / "."; }

std::string temporary_path_beside(const std::string& path) {
    std::random_device random;
    return folder_of(path) / fmt::format(".verso-{:08x}{:08x}.part", random(), random());
}

} // namespace

Result<OutputFile> OutputFile::create(const std::string& path) {
    OutputFile file;
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    file.direct_ = exists && !S_ISREG(old.st_mode);
    file.path_ = path;
    if (file.direct_) {
        file.descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!exists || access(path.c_str(), W_OK) == 0) {
        std::error_code error;
        if (fs::is_symlink(path, error)) file.path_ = fs::weakly_canonical(path, error);
        // Network file systems have no nameless files, and naming one takes /proc.
        const bool can_link = access("/proc/self/fd", F_OK) == 0;
        if (can_link) file.descriptor_ = open(folder_of(file.path_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        if (file.descriptor_ < 0) {
            file.temporary_path_ = temporary_path_beside(file.path_);
            file.descriptor_ = open(file.temporary_path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        }
        if (file.descriptor_ >= 0 && exists) fchmod(file.descriptor_, old.st_mode & 0777);
    }
    if (file.descriptor_ < 0) return failure_to("write", path);
    return file;
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      temporary_path_(std::exchange(other.temporary_path_, {})),
      descriptor_(std::exchange(other.descriptor_, -1)),
      direct_(other.direct_),
      failed_(other.failed_) {}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

Result<void> OutputFile::write(Bytes bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) {
            failed_ = true;
            return failure_to("write", path_);
        }
        if (count > 0) bytes = bytes.subspan(count);
    }
    return {};
}

Result<void> OutputFile::commit() {
    if (failed_) return fail(ErrorCode::io_error, "{}: not saved, since a write to it failed", path_);
    if (!direct_ && temporary_path_.empty()) {
        const auto link_as = [&](const std::string& name) {
            const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
            return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
        };
        // A link cannot replace a file; a rename can.
        if (!link_as(path_)) {
            temporary_path_ = temporary_path_beside(path_);
            if (!link_as(temporary_path_)) return failure_to("write", path_);
        }
    }
    if (close(std::exchange(descriptor_, -1)) != 0) return failure_to("write", path_);
    if (!temporary_path_.empty() && rename(temporary_path_.c_str(), path_.c_str()) != 0)
        return failure_to("replace", path_);
    temporary_path_.clear();
    return {};
}

Result<void> write_file(const std::string& path, Bytes bytes) {
    VERSO_TRY_ASSIGN(OutputFile file, OutputFile::create(path));
    VERSO_TRY(file.write(bytes));
    return file.commit();
}

} // namespace verso
