#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace verso {

/// An empty folder that goes with this object.
class ScratchFolder {
public:
    ScratchFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { std::filesystem::remove_all(path_); }

    const std::string& path() const { return path_; }
    std::string operator/(const std::string& name) const { return path_ + "/" + name; }
    ptrdiff_t entries() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

private:
    std::string path_ = testing::TempDir() + "verso-XXXXXX";
};

} // namespace verso
