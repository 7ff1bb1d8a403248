#pragma once

#include "backends/gles/resources.h"

namespace verso::gles {

/// A pipeline's linked shaders, and which of GL's binding points each of its resources goes to.
class Program : public core::Native {
public:
    /// An entry of one of the pipeline's layouts.
    struct Place {
        uint32_t set = 0, entry = 0;
        bool operator==(const Place&) const = default;
    };
    struct TextureUnit {
        Place texture;
        std::optional<Place> sampler; ///< None where the texture is only fetched.
    };

    explicit Program(DeviceContext& gpu) : gpu_(gpu) {}
    ~Program() override;
    Result<void> link(const core::PipelineRecord& pipeline);

    GLuint name = 0;
    /// Each is indexed by binding point.
    std::vector<Place> uniform_buffers, storage_buffers, images;
    std::vector<TextureUnit> textures;

    GLint constants = -1, long_constants = -1, base_indices = -1, scissor_corner = -1;
    std::array<GLint, 2> last_base_indices{};

private:
    std::string assign_buffers_and_images(const core::PipelineRecord& pipeline);
    void bind_names(const core::PipelineRecord& pipeline, const bundle::ShaderCode& code);

    DeviceContext& gpu_;
};

} // namespace verso::gles
