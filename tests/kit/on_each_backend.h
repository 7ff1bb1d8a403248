#pragma once

#include <verso/verso.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace verso {

/// Runs a test on each back end that starts here. The tests share one device for each, since opening is their cost.
class OnEachBackend : public testing::TestWithParam<std::pair<Backend, bool>> {
public:
    static auto backends() {
        return testing::Values(ParamType{Backend::soft, true}, ParamType{Backend::vulkan, true},
                               ParamType{Backend::gles, true}, ParamType{Backend::webgpu, true});
    }
    /// As in WebGL2.
    static auto without_compute() { return testing::Values(ParamType{Backend::gles, false}); }
    static std::string name(const testing::TestParamInfo<ParamType>& info) {
        return std::string(name_of(info.param.first));
    }
    static void TearDownTestSuite() { devices_.clear(); }

protected:
    void SetUp() override {
        std::optional<Result<Device>>& opened = devices_[GetParam()];
        const auto fail = [](std::string_view text) { ADD_FAILURE() << text; };
        const char* threads = std::getenv("VERSO_TEST_THREADS");
        if (!opened)
            opened = open_device({.backend = GetParam().first,
                                  .disabled_features = GetParam().second ? Features{} : Features{Feature::compute},
                                  .threads = threads ? uint32_t(std::stoul(threads)) : 0,
                                  .driver_validation = true,
                                  .on_driver_message = fail});
        if (!*opened) GTEST_SKIP() << opened->error().message;
    }

    Device& device() { return **devices_[GetParam()]; }

    template <class T>
    Texture upload(Size size, Format format, const std::vector<T>& texels) {
        return device()
            .create_texture_from_pixels({.size = size, .format = format, .pixels = bytes_of(texels)})
            .value();
    }

    template <class T>
    std::vector<T> download(const TextureHandle& texture, const TexturePart& part = {}) {
        const Readback ticket = device().read_texels(texture, part).value();
        ticket.wait();
        std::vector<T> texels(ticket.bytes().value().size() / sizeof(T));
        ticket.copy_to(mutable_bytes_of(texels)).value();
        return texels;
    }

private:
    static inline std::map<ParamType, std::optional<Result<Device>>> devices_;
};

} // namespace verso
