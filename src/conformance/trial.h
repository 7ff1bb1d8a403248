#pragma once

#include "conformance/expectations.h"
#include "conformance/shapes.h"

#include <verso/backends/fake.h>
#include <verso/conformance/suite.h>

namespace verso::conformance {

/// The suite's own shader of this name.
Shader shader(std::string_view name);

/// A pass that clears its one target.
PassDesc onto(const TextureHandle& target, Rgba clear = blank);
/// The same, with a depth attachment.
PassDesc onto(const TextureHandle& target, const DepthAttachment& depth);
/// A pass that loads its one target.
PassDesc over(const TextureHandle& target);

/// One run of one check: its device, its findings, and the steps that checks share. A step that the device refuses
/// throws, which fails the check.
///
/// g++ 12 miscompiles a braced list in a statement that has `co_await`, unless the list's type is trivial. Give such a
/// list a statement of its own.
class Trial : public Expectations {
public:
    Trial(Device opened, Fake& fake, const Options& suite, DeviceOptions options)
        : device(std::move(opened)), fake(fake), options(std::move(options)), suite_(suite) {}

    Device device;
    Fake& fake;                  ///< Steers the device, in the checks that ask for the fake.
    const DeviceOptions options; ///< What a further device should be opened with.

    Task<Result<Device>> open(const DeviceOptions& options) const { return suite_.open(options); }

    // Resources that the check owns.

    Texture texture(const TextureDesc& desc);
    Texture target(Size size = canvas, Format format = Format::rgba8, uint32_t samples = 1);
    Texture upload(Size size, Format format, Bytes texels);
    Texture upload(const Picture& picture, Format format = Format::rgba8);
    Buffer buffer(Bytes contents, Usage usage = Usage::readback);

    // Resources that last as long as the trial.

    /// Takes plain.vert with its vertex layout, and plain.frag, where `desc` names no shader.
    Result<Pipeline> try_pipeline(PipelineDesc desc);
    PipelineHandle pipeline(PipelineDesc desc = {});
    ComputePipelineHandle compute_pipeline(std::string_view name);
    SamplerHandle sampler(const SamplerDesc& desc = {});
    SamplerHandle nearest_sampler();
    GroupHandle group(std::vector<Binding> bindings);
    BufferHandle kept_buffer(Bytes contents, Usage usage);
    Mesh mesh(const Vertices& vertices);

    // Drawing.

    Result<void> try_render(const PassDesc& pass, const std::vector<Draw>& draws = {});
    void render(const PassDesc& pass, const std::vector<Draw>& draws = {});
    void clear(const TextureHandle& target, Rgba color);
    /// A blank canvas, after these draws.
    Texture drawn(const std::vector<Draw>& draws);
    /// One row of pixels: what the fragment shader gives for each value.
    Texture probe(std::string_view fragment, std::vector<Binding> bindings, const std::vector<Vec4>& values);

    // Reading.

    Task<Blob> bytes(Result<Readback> read);
    Task<Picture> picture(Result<Readback> read);
    Task<std::vector<float>> floats(Result<Readback> read);
    /// For a read of one rgba32ui texel.
    Task<std::array<uint32_t, 4>> words(Result<Readback> read);
    Task<void> expect_read(Result<Readback> read, Bytes expected, Where where = Where::current());
    Task<void> expect_read(Result<Readback> read, const Picture& expected, int tolerance = 0,
                           Where where = Where::current());
    Task<void> expect_texture(const TextureHandle& texture, const Picture& expected, int tolerance = 0,
                              Where where = Where::current());

    // Turns of the runner.

    struct NextStep : std::suspend_always {
        Trial& trial;
        void await_suspend(std::coroutine_handle<> coroutine) const { trial.paused_ = coroutine; }
    };
    /// Pauses until the runner's next step, in which it neither polls nor flushes the device.
    NextStep next_step() { return {{}, *this}; }
    /// Only asks the ticket, step after step.
    Task<void> until_ready(const Readback& ticket);
    void step();

private:
    const Options& suite_;
    std::vector<std::shared_ptr<void>> kept_;
    std::string probe_shader_; // The last probe's, for a loop of probes makes one pipeline.
    PipelineHandle probe_pipeline_;
    std::coroutine_handle<> paused_;

    template <class HandleType>
    HandleType keep(Result<Owned<HandleType>> made);
};

} // namespace verso::conformance
