#include "backends/soft/background.h"

#include "backends/soft/resources.h"
#include "base/ranges.h"

namespace verso::soft {
namespace {

namespace command = core::command;
using raster::TaskGraph;

/// A copy of fewer bytes costs less than a task does, so it shares one with its neighbors. Nor is it worth a loan.
constexpr uint64_t small_copy_bytes = 64 << 10;

TaskGraph::Users& users_of(const core::TextureRecord* texture) { return texture->as<TextureMemory>().users; }
TaskGraph::Users& users_of(const core::Record* bytes) { return bytes->as<HostBytes>().users; }

uint64_t bytes_in(const core::TextureArea& area) {
    return uint64_t(area.region.width) * area.region.height * store_of(area.texture, area.aspect).layout().bytes;
}

/// Whether the download is all of a texture's memory as it stands, and has its staging to itself.
bool can_lend(const command::DownloadTexture& download, const core::Submission& submission) {
    const core::TextureArea& area = download.from;
    const Format format = area.texture->info.format;
    const bool as_stored =
        download.conversion == command::Conversion::none || format == Format::rgba8 || format == Format::rgba8_srgb;
    const bool is_all =
        uint64_t(area.region.width) * area.region.height == store_of(area.texture, area.aspect).texel_count();
    if (!as_stored || !is_all || bytes_in(area) < small_copy_bytes || download.to.staging->imported != nullptr)
        return false;
    const auto use =
        std::ranges::find(submission.downloads, download.to.staging, &core::Submission::StagingUse::staging);
    return use->bytes == round_up(bytes_in(area), 4);
}

void lend(Executor&, const void* command) {
    const auto& download = *static_cast<const command::DownloadTexture*>(command);
    download.to.staging->as<HostBytes>().loan = store_of(download.from.texture, download.from.aspect).lend();
}

} // namespace

/// Some commands of a submission, which core keeps until its serial is done.
class Background::Task final : public TaskGraph::Task {
public:
    struct Step {
        void (*run)(Executor& executor, const void* command);
        const void* command;
    };

    explicit Task(Background& background) : background_(background) {}

    void replay(Executor& executor) const {
        for (const Step& step : steps) step.run(executor, step.command);
    }

    std::vector<Step> steps;

private:
    void work(ThreadTeam::Seat seat) noexcept override {
        if (background_.failed_) return;
        Result<void> done = catching_exhaustion([&] { return background_.executors_[seat.number].run(*this, seat); });
        if (!done) background_.fail(std::move(done.error()));
    }

    Background& background_;
};

/// Cuts a submission into tasks, and tells the graph what each reads and writes.
class Background::Splitter {
public:
    Splitter(Background& background, const core::Submission& submission)
        : background_(background), graph_(background.graph_), submission_(submission) {}

    void end_task() {
        if (std::exchange(task_, nullptr) != nullptr) graph_.start();
    }

    void operator()(const command::BufferBarrier&) {}
    void operator()(const command::TextureBarrier&) {}

    void operator()(const command::ZeroBuffer& zero) { add_upload(zero, zero.size, zero.buffer); }
    void operator()(const command::ZeroTexture& zero) { add_upload(zero, small_copy_bytes, zero.texture); }
    void operator()(const command::UploadBuffer& upload) { add_upload(upload, upload.size, upload.buffer); }
    void operator()(const command::UploadTexture& upload) {
        add_upload(upload, bytes_in(upload.to), upload.to.texture);
    }
    void operator()(const command::ResetQueries& reset) { add_upload(reset, 0, reset.set); }

    void operator()(const command::CopyBuffer& copy) { add_copy(copy, copy.size, copy.from, copy.to); }
    void operator()(const command::CopyTexture& copy) {
        add_copy(copy, bytes_in(copy.to), copy.from.texture, copy.to.texture);
    }
    void operator()(const command::CopyBufferToTexture& copy) {
        add_copy(copy, bytes_in(copy.to), copy.buffer, copy.to.texture);
    }
    void operator()(const command::CopyTextureToBuffer& copy) {
        add_copy(copy, bytes_in(copy.from), copy.from.texture, copy.buffer);
    }

    void operator()(const command::DownloadBuffer& download) { add_download(download, download.size, download.buffer); }
    void operator()(const command::DownloadQueries& download) { add_download(download, 0, download.set); }
    void operator()(const command::DownloadTexture& download) {
        add_download(download, bytes_in(download.from), download.from.texture);
        if (can_lend(download, submission_)) task_->steps.back().run = lend;
    }

    void operator()(const command::WriteTimestamp& write) {
        begin_task(Sharing::none);
        add(write);
        graph_.writes(users_of(write.set));
        graph_.writes(background_.clock_);
    }

    void operator()(const command::LoadConstants& load) { constants_ = &load; }

    void operator()(const command::BeginPass& begin) {
        begin_shader_work();
        in_pass_ = true;
        add(begin);
        for (const command::BeginPass::ColorTarget& color : begin.color)
            draws_into(color.target), draws_into(color.resolve);
        begin.depth.read_only ? graph_.reads(users_of(begin.depth.target.texture)) : draws_into(begin.depth.target);
        if (begin.occlusion != nullptr) graph_.writes(users_of(begin.occlusion));
    }
    void operator()(const command::EndPass& end) {
        add(end);
        in_pass_ = false;
    }

    void operator()(const command::SetPipeline& set) {
        if (!in_pass_) begin_shader_work(); // A dispatch begins so.
        add(set);
    }

    void operator()(const command::SetBindings& set) {
        add(set);
        const core::BindingSetRecord& bindings = *set.bindings;
        if (std::exchange(bindings.as<BindingTable>().last_task, graph_.open_number()) == graph_.open_number()) return;
        for (size_t index = 0; index < bindings.entries.size(); ++index) {
            const core::BindingSetRecord::Entry& entry = bindings.entries[index];
            if (entry.buffer == nullptr && entry.view.texture == nullptr) continue;
            TaskGraph::Users& users = entry.buffer != nullptr ? users_of(entry.buffer) : users_of(entry.view.texture);
            bindings.layout->entries[index].use.written ? graph_.writes(users) : graph_.reads(users);
        }
    }

    /// The other commands of a pass or a dispatch. Those that name a buffer read it.
    template <class Command>
    void operator()(const Command& command) {
        add(command);
        if constexpr (requires { command.buffer; }) graph_.reads(users_of(command.buffer));
    }

private:
    /// Which neighbors may join a task. One frame's reads stay apart from the next one's uploads, which would
    /// otherwise make that frame wait for this.
    enum class Sharing : uint8_t { none, small_uploads, small_copies, small_downloads };

    void begin_task(Sharing sharing) {
        if (task_ != nullptr && sharing != Sharing::none && sharing == sharing_) return;
        end_task();
        task_ = &static_cast<Task&>(graph_.open());
        task_->steps.clear();
        sharing_ = sharing;
        graph_.reads(background_.clock_);
    }

    void begin_shader_work() {
        begin_task(Sharing::none);
        if (background_.debugs_) graph_.writes(background_.clock_);
        if (constants_ != nullptr) add(*constants_);
    }

    template <class Command>
    void add(const Command& command) {
        const auto run = [](Executor& executor, const void* it) { executor(*static_cast<const Command*>(it)); };
        task_->steps.push_back({run, &command});
    }

    void add_upload(const auto& command, uint64_t bytes, const auto* to) {
        begin_task(bytes < small_copy_bytes ? Sharing::small_uploads : Sharing::none);
        add(command);
        graph_.writes(users_of(to));
    }

    void add_copy(const auto& command, uint64_t bytes, const auto* from, const auto* to) {
        begin_task(bytes < small_copy_bytes ? Sharing::small_copies : Sharing::none);
        add(command);
        graph_.reads(users_of(from));
        graph_.writes(users_of(to));
    }

    /// Core gives each download staging that no other uses.
    void add_download(const auto& command, uint64_t bytes, const auto* from) {
        begin_task(bytes < small_copy_bytes ? Sharing::small_downloads : Sharing::none);
        add(command);
        graph_.reads(users_of(from));
        if (command.to.staging->imported != nullptr) graph_.writes(background_.callers_memory_);
    }

    /// A transient texture has no texels, so passes that share one do not depend on each other.
    void draws_into(const command::BeginPass::Target& target) {
        if (target.texture != nullptr && target.texture->info.storage != Storage::transient)
            graph_.writes(users_of(target.texture));
    }

    Background& background_;
    TaskGraph& graph_;
    const core::Submission& submission_;
    const command::LoadConstants* constants_ = nullptr;
    Task* task_ = nullptr;
    Sharing sharing_ = Sharing::none;
    bool in_pass_ = false;
};

Background::Background(raster::Engine& engine)
    : executors_(engine.threads().size(), Executor(engine)),
      debugs_(engine.debugger() != nullptr),
      graph_(engine.threads(), [this] { return std::make_unique<Task>(*this); }) {}

Result<void> Background::start(const core::Submission& submission) {
    const DefaultFloatMode mode; // For the threads that start meanwhile.
    Result<void> started = catching_exhaustion([&] {
        // A texture whose loan ends now is drawn into again where it lies.
        for (const core::Submission::StagingUse& use : submission.downloads) use.staging->as<HostBytes>().loan.reset();
        Splitter splitter(*this, submission);
        submission.replay(splitter);
        splitter.end_task();
        return Result<void>();
    });
    if (!started) fail(std::move(started.error()));
    // After an error, core frees what the tasks point to.
    return failed_ ? finish() : Result<void>();
}

Result<void> Background::finish() {
    const DefaultFloatMode mode;
    graph_.drain();
    if (failed_) return failure_;
    return {};
}

void Background::help(core::Serial serial) {
    const DefaultFloatMode mode;
    graph_.help(serial);
}

void Background::fail(Error error) {
    std::call_once(failing_, [&] {
        failure_ = std::move(error);
        last_before_failure_ = graph_.reached();
        failed_ = true;
    });
}

/// A failure is told only once no task is running, since core may then free anything.
Result<core::Serial> Background::completed() {
    const core::Serial reached = graph_.reached();
    if (!failed_) return reached;
    if (graph_.idle()) return failure_;
    return last_before_failure_;
}

} // namespace verso::soft
