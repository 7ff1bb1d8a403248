#pragma once

#include "backends/gles/program.h"

namespace verso::gles {

using BindingSets = std::array<const core::BindingSetRecord*, max_groups>;

/// Puts the resources of a draw or dispatch at its program's binding points.
class Bindings {
public:
    explicit Bindings(Gpu& gpu);

    /// Skips what is there already.
    void apply(const Program& program, const BindingSets& sets);
    /// Transfers bind textures too, and deleting an object frees its name for another.
    void forget();

private:
    struct Unit {
        GLuint texture = 0, sampler = 0;
    };
    struct Range {
        GLuint buffer = 0;
        uint64_t offset = 0, size = 0;
        bool operator==(const Range&) const = default;
    };

    void apply_textures(const Program& program, const BindingSets& sets);
    void apply_storage(const Program& program, const BindingSets& sets) const;

    Context& context_;
    const Gl& gl_;
    Sampler fetcher_; ///< A texture whose filters do not suit its format is black, even to texelFetch.
    std::vector<Unit> units_;
    std::vector<Range> uniform_ranges_;
};

} // namespace verso::gles
