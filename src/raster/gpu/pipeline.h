#pragma once

#include "raster/gpu/linker.h"
#include "raster/gpu/module.h"
#include "raster/pass.h"

namespace verso::raster::gpu {

/// How a step's triangles get their places in the picture.
enum class Method : uint8_t {
    in_order,
    least_depth,    ///< They are opaque, and the one with the least depth at a sample is all that shows there.
    greatest_depth, ///< The same, for reversed depth.
};

/// How much of what is bound a pipeline's shaders can read.
struct ArgumentUse {
    void add(const Shader& shader);

    uint32_t constants_bytes = 0;
    std::array<uint32_t, max_sets> slots{};
};

/// A shader that has passed inspection.
struct InspectedShader {
    InspectedShader(const Shader& shader, std::span<const Specialization> specialization,
                    jit::ComponentMask wanted_outputs);

    bool has_images() const { return !inspection.interface.images.empty(); }
    /// Appends what its code depends on of `sets`.
    void add_to_key(std::string& key, const DescriptorSets& sets) const;

    jit::Source source;
    jit::ptx::Inspection inspection;
};

// Making either kind of pipeline throws an Exception if a shader is refused. One that has no images is compiled then,
// and any other at its first use with each kind of images. One thread at a time may ask for its modules.

class Pipeline : public PipelineState {
public:
    /// The places of a module's kernels. The first needs only positions, and an ordered module lacks the last.
    enum Kernel : uint8_t { geometry, fragments, listing };

    Pipeline(const PipelineSource& source, const Card& card);

    Method method(const DrawState& state) const {
        return state.query != nullptr || state.narrows_depth ? Method::in_order : method_;
    }
    /// It may have yet to be loaded.
    Module& module(Method method, const DescriptorSets& sets) const;

    ArgumentUse argument_use;

private:
    std::optional<InspectedShader> vertex_, fragment_;
    Method method_;
    mutable std::map<std::string, Module> variants_;
};

class ComputePipeline {
public:
    ComputePipeline(const Shader& shader, std::span<const Specialization> specialization, const Card& card);

    uint32_t invocations() const { return shader_.inspection.invocations; }
    Module& module(const DescriptorSets& sets) const;

    ArgumentUse argument_use;

private:
    InspectedShader shader_;
    mutable std::map<std::string, Module> variants_;
};

} // namespace verso::raster::gpu
