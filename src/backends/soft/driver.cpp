// The software back end: the driver that puts our rasterizer, `src/raster`, behind the seam. It only translates, mostly
// through `backends/bridge`.
#include "backends/soft/adapters.h"
#include "backends/soft/background.h"
#include "backends/soft/resources.h"
#include "backends/soft/window.h"
#include "base/fail.h"

namespace verso::soft {
namespace {

using bridge::make;

AdapterInfo describe(InstructionSet set) {
    return {.backend = Backend::soft,
            .type = AdapterType::cpu,
            .name = "Verso software rasterizer",
            .driver = fmt::format("output version {}, {}", bridge::output_version, name_of(set)),
            .features = Features::all(),
            .limits = bridge::limits()};
}

class SoftDriver final : public core::Driver {
public:
    SoftDriver(InstructionSet set, const DeviceOptions& options)
        : engine_(set, options.threads, std::chrono::milliseconds(options.shader_timeout.milliseconds()),
                  core::debug_listener(options)),
          executor_(engine_) {
        adapter = describe(set);
        if (options.draw_in_background) background_.emplace(engine_);
        traits = {.synchronous = !background_,
                  .fills_new_resources = true,
                  .zeroes_memory = true,
                  .needs_barriers = false,
                  .converts_downloads = true,
                  .debugs = options.driver_validation,
                  .import_alignment = 1};
    }

    core::NativeResult create(const core::BufferRecord& buffer) override { return make<HostBytes>(buffer.size); }
    core::NativeResult create(const core::TextureRecord& texture) override { return make<TextureMemory>(texture.info); }
    core::NativeResult create(const core::SamplerRecord&) override { return make<core::Native>(); }
    core::NativeResult create(const core::LayoutRecord&) override { return make<core::Native>(); }
    core::NativeResult create(const core::BindingSetRecord& bindings) override { return make<BindingTable>(bindings); }
    core::NativeResult create(const core::QuerySetRecord& queries) override {
        return make<HostBytes>(queries.count * sizeof(uint64_t));
    }
    core::NativeResult create(const core::StagingRecord& staging) override {
        return staging.imported != nullptr ? make<HostBytes>(staging.imported) : make<HostBytes>(staging.size);
    }
    core::NativeResult create(const core::SurfaceRecord& surface) override { return Window::open(surface); }
    core::NativeResult create(const core::PipelineRecord& pipeline) override {
        if (pipeline.compute) return make<ComputeRoutine>(pipeline, engine_);
        return make<bridge::RenderPipeline>(std::in_place_type<raster::Pipeline>, pipeline.desc, engine_);
    }

    void fill(const core::command::UploadBuffer& upload) override { fill_now(upload); }
    void fill(const core::command::UploadTexture& upload) override { fill_now(upload); }

    Result<std::byte*> map(const core::StagingRecord& staging, uint64_t) override {
        const auto& memory = staging.as<HostBytes>();
        return memory.loan ? const_cast<std::byte*>(memory.loan.get()) : memory.bytes; // Core only reads downloads.
    }

    Result<void> submit(const core::Submission& submission) override {
        VERSO_TRY(background_ ? background_->start(submission)
                              : executor_.run(submission, engine_.threads().callers_seat()));
        if (submission.surface != nullptr) VERSO_TRY(present(*submission.surface, *submission.shown));
        if (background_)
            background_->close(submission.serial);
        else
            completed_ = submission.serial;
        return {};
    }
    Result<core::Serial> completed() override { return background_ ? background_->completed() : completed_.load(); }
    void wait(core::Serial serial, std::chrono::nanoseconds timeout) override {
        if (background_) background_->wait(serial, timeout);
    }
    void help(core::Serial serial) override {
        if (background_) background_->help(serial);
    }
    void drain(core::Serial serial) override {
        help(serial);
        Driver::drain(serial);
    }

    std::shared_ptr<const std::byte> share(const core::TextureRecord& texture) override {
        return texture.info.levels == 1 ? store_of(&texture).lend() : nullptr;
    }
    std::shared_ptr<const std::byte> share(const core::StagingRecord& staging) override {
        return staging.as<HostBytes>().loan;
    }

private:
    void fill_now(const auto& upload) {
        const DefaultFloatMode mode;
        Copies(engine_.threads().spare_seat())(upload);
    }

    /// On the caller's thread in both modes, since the connection to the display is the caller's too.
    Result<void> present(const core::SurfaceRecord& surface, const core::TextureRecord& texture) {
        if (background_) VERSO_TRY(background_->finish());
        const raster::TexelStore& shown = store_of(&texture);
        surface.as<Window>().show(shown.data(), texture.info.size, shown.layout().blue_first);
        return {};
    }

    raster::Engine engine_;
    std::optional<Background> background_;
    // For drawing in `submit`.
    Executor executor_;
    std::atomic<core::Serial> completed_ = 0;
};

} // namespace

Result<std::vector<core::Candidate>> find_adapters(const DeviceOptions& options) {
    VERSO_TRY_ASSIGN(const InstructionSet set, raster::choose_instruction_set());
    const auto start = [set, options] {
        return catching_exhaustion(
            [&]() -> Result<std::unique_ptr<core::Driver>> { return std::make_unique<SoftDriver>(set, options); });
    };
    return std::vector<core::Candidate>{{describe(set), start}};
}

} // namespace verso::soft
