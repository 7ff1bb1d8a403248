#pragma once

#include "core/recording/encoder.h"
#include "core/resources/factory.h"

namespace verso::core {

/// What a pass draws to: checked when it begins, and opened and closed around its draws when it is submitted.
class Attachments {
public:
    Result<void> take(Factory& factory, const Subject& pass, const PassDesc& desc);
    void clear() {
        held_.clear();
        detours_.clear();
    }

    const TargetFormats& formats() const { return formats_; }
    Size size() const { return begin_.size; }

    bool is_depth_read_only() const { return begin_.depth.read_only; }

    /// After the uses of the pass's bindings: declares theirs, and gives the command that begins the pass.
    command::BeginPass open(Encoder& encoder);
    /// After the pass's last command.
    void close(Encoder& encoder);

private:
    using Target = command::BeginPass::Target;

    /// A resolve that goes to a scratch texture, and is copied from there.
    struct Detour {
        Target scratch, wanted;
    };

    Result<Target> attach(Factory& factory, const Subject& pass, const TextureHandle& handle, uint32_t level,
                          uint32_t layer);
    Result<void> take_color(Factory& factory, const Subject& pass, const ColorAttachment& attachment);
    Result<void> take_depth(Factory& factory, const Subject& pass, const DepthAttachment& attachment);
    Result<void> detour(Factory& factory, Target& resolve);
    Result<void> check_samples(const Subject& pass, const Target& target);

    command::BeginPass begin_;
    TargetFormats formats_;
    std::vector<Ref<TextureResource>> held_;
    std::vector<Detour> detours_;
};

} // namespace verso::core
