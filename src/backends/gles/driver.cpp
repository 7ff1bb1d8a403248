#include "backends/gles/driver.h"

#include "base/fail.h"

namespace verso::gles {
namespace {

/// To learn whether an allocation failed, the caller must wait for it. That is worth it only where a smaller one might
/// have succeeded; any other failure loses the device.
constexpr uint64_t checked_allocation_bytes = 32 << 20;
/// From this size up, an allocation on the drawing context would delay another thread's frames.
constexpr uint64_t slow_allocation_bytes = 2 << 20;
/// Mapping takes the same wait, which only the driver's copying of a large upload outweighs.
constexpr uint64_t mapped_upload_bytes = 2 << 20;

} // namespace

Result<std::unique_ptr<core::Driver>> make_driver(std::unique_ptr<Context> context, const DeviceOptions& options) {
    auto driver = std::make_unique<core::ExitSafe<Driver>>(std::move(context));
    VERSO_TRY(driver->start(options));
    return std::unique_ptr<core::Driver>(std::move(driver));
}

Error wrong_thread() {
    return fail(ErrorCode::invalid_argument, "The GL context was adopted on another thread; make this call there.");
}

Error loss_by(GLenum error) {
    if (error == GL_CONTEXT_LOST)
        return fail(ErrorCode::device_lost,
                    "The GL context was lost, or its thread ran out of memory. Open a new device.");
    if (error == GL_OUT_OF_MEMORY)
        return fail(ErrorCode::device_lost, "The GL driver ran out of memory. Open a new device, and use less.");
    return fail(ErrorCode::device_lost,
                "The GL driver refused a call with error {:#x}. Set driver_validation to see which.", error);
}

Driver::~Driver() {
    context_->run([&] {
        context_->collect = nullptr;
        queue_.reset();
        if (workers_) workers_->finish_jobs();
        if (gpu_ && on_message_) gpu_->gl.DebugMessageCallback(nullptr, nullptr);
        gpu_.reset();
    });
    // Away from a host's thread, its objects can only be left to go with its context.
    std::ignore = std::pair(queue_.release(), gpu_.release());
}

Result<void> Driver::start(const DeviceOptions& options) {
    Result<void> started;
    context_->run([&] { started = start_in_job(options); });
    return started;
}

Result<void> Driver::start_in_job(const DeviceOptions& options) {
    VERSO_TRY_ASSIGN(Capabilities capabilities, probe(*context_, options.disabled_features));
    gpu_ = std::make_unique<DeviceContext>(*context_, std::move(capabilities));
    const Gl& gl = gpu_->gl;
    const Context::Owner owner = context_->owner;
    const bool validates = options.driver_validation && owner != Context::Owner::host;
    if (validates && gl.DebugMessageCallback) on_message_ = options.on_driver_message;
    report_messages();
    workers_.emplace(gl, *context_, [this] { report_messages(); });
    reset_transfer_state(gl);
    if (gl.ClipControl && owner != Context::Owner::host) gl.ClipControl(GL_LOWER_LEFT_EXT, GL_ZERO_TO_ONE_EXT);

    adapter = gpu_->adapter;
    adapter.precise_depth = gl.ClipControl != nullptr;
    traits.adopted = owner == Context::Owner::host;
    traits.needs_barriers = gl.MemoryBarrier || traits.adopted;
    traits.last_tick = gpu_->last_tick;
    traits.stores_bgra_as_rgba = true;
    for (const FormatInfo& format : all_formats())
        traits.needs_packing[size_t(format.format)] = !reads_as_stored(*gpu_, format.format);

    queue_ = std::make_unique<Queue>(*gpu_, progress_, owner == Context::Owner::verso || validates);
    context_->collect = [this](std::chrono::nanoseconds timeout) { return queue_->collect(timeout); };
    return {};
}

void Driver::report_messages() {
    if (!on_message_) return;
    const auto forward = [](GLenum, GLenum type, GLuint, GLenum severity, GLsizei, const GLchar* text, const void* to) {
        const bool is_advice = type == GL_DEBUG_TYPE_PERFORMANCE || type == GL_DEBUG_TYPE_OTHER ||
                               severity == GL_DEBUG_SEVERITY_NOTIFICATION;
#ifndef __EMSCRIPTEN__
        const core::DriverCall call; // If the listener exits, this thread must not be waited for.
#endif
        if (!is_advice) static_cast<const Driver*>(to)->on_message_(text);
    };
    gpu_->gl.DebugMessageCallback(forward, this);
    gpu_->gl.Enable(GL_DEBUG_OUTPUT);
    gpu_->gl.Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
}

bool Driver::has_several_callers() {
    if (std::this_thread::get_id() != opening_thread_) has_several_callers_ = true;
    return has_several_callers_;
}

Result<Worker*> Driver::run_checked(const Job& job) {
    // A program with one thread that makes its resources between frames is spared the cost of a second context.
    VERSO_TRY_ASSIGN(const core::Serial done, progress_.completed());
    if (const Workers::Reservation worker = has_several_callers() || done < submitted_ ? workers_->take() : nullptr) {
        VERSO_TRY(worker->run(job));
        return worker.get();
    }

    bool ran = false;
    context_->run([&] {
        queue_->check();
        if (!progress_.failed()) job();
        queue_->check();
        ran = true;
    });
    VERSO_TRY(progress_.completed());
    if (!ran) return wrong_thread();
    return nullptr;
}

Result<Worker*> Driver::try_to_allocate(uint64_t bytes, const Job& job) {
    GLenum error = GL_NO_ERROR;
    VERSO_TRY_ASSIGN(Worker* const maker, run_checked([&] {
                         gpu_->gl.take_error(); // A browser's errors pile up unread.
                         job();
                         error = gpu_->gl.take_error();
                     }));
    if (error == GL_NO_ERROR) return maker;
    if (error == GL_OUT_OF_MEMORY)
        return fail(ErrorCode::out_of_memory, "The GL driver has no room for {} bytes.", bytes);
    return fail(ErrorCode::unavailable, "The GL driver refused {} bytes with error {:#x}. Try another size or format.",
                bytes, error);
}

template <class Object>
core::NativeResult Driver::allocate(std::unique_ptr<Object> object, uint64_t bytes, bool doubtful) {
    auto handle = std::make_unique<ContextObject<Object>>(*context_, std::move(object));
    const auto job = [object = handle->object] { object->allocate(); };
    const bool is_large = bytes >= (has_several_callers() ? slow_allocation_bytes : checked_allocation_bytes);
    if ((is_large || doubtful) && !traits.adopted) {
        VERSO_TRY_ASSIGN(handle->maker, try_to_allocate(bytes, job));
    } else {
        context_->post(job);
    }
    return std::unique_ptr<core::Native>(std::move(handle));
}

core::NativeResult Driver::create(const core::BufferRecord& buffer) {
    return allocate(std::make_unique<Buffer>(*gpu_, buffer), buffer.internal ? 0 : buffer.size);
}

core::NativeResult Driver::create(const core::TextureRecord& texture) {
    const TextureInfo& info = texture.info;
    if (info.samples > 1 && info_of(info.format).encoding == Encoding::floating) { // ES promises only the others.
        GLint most = 0;
        const GLenum format = info_of(info.format).gl;
        VERSO_TRY(run_checked([&] { gpu_->gl.GetInternalformativ(GL_RENDERBUFFER, format, GL_SAMPLES, 1, &most); }));
        if (most < info.samples)
            return fail(ErrorCode::unavailable,
                        "The GL driver cannot multisample {}. Use one sample, or another format.",
                        name_of(info.format));
    }
    const uint64_t bytes = image_bytes(info.format, info.size) * info.layers * info.samples;
    // Firefox has no arrays of BC4 or BC5, and nothing asks a browser for errors later.
    const bool doubtful = info.type == TextureType::array && info_of(info.format).is_compressed();
    return allocate(std::make_unique<Texture>(*gpu_, texture), texture.internal ? 0 : bytes, doubtful);
}

core::NativeResult Driver::create(const core::SamplerRecord& sampler) {
    return allocate(std::make_unique<Sampler>(*gpu_, sampler), 0);
}

// GL has neither layouts nor sets: a draw binds straight from their records.
core::NativeResult Driver::create(const core::LayoutRecord& /*layout*/) { return std::make_unique<core::Native>(); }
core::NativeResult Driver::create(const core::BindingSetRecord& /*bindings*/) {
    return std::make_unique<core::Native>();
}

core::NativeResult Driver::create(const core::PipelineRecord& pipeline) {
    auto handle = std::make_unique<ContextObject<Program>>(*context_, std::make_unique<Program>(*gpu_));
    Result<void> linked;
    VERSO_TRY_ASSIGN(handle->maker, run_checked([&] { linked = handle->object->link(pipeline); }));
    VERSO_TRY(linked);
    return std::unique_ptr<core::Native>(std::move(handle));
}

core::NativeResult Driver::create(const core::QuerySetRecord& queries) {
    auto set = std::make_unique<QuerySet>();
    set->queries.resize(queries.count);
    return std::unique_ptr<core::Native>(std::make_unique<ContextObject<QuerySet>>(*context_, std::move(set)));
}

core::NativeResult Driver::create(const core::StagingRecord& staging) {
    if (staging.direction == core::Direction::download)
        return allocate(std::make_unique<DownloadStaging>(*gpu_, staging), 0);

    auto handle =
        std::make_unique<ContextObject<UploadStaging>>(*context_, std::make_unique<UploadStaging>(*gpu_, staging));
    UploadStaging& upload = *handle->object;
    if (gpu_->gl.BufferStorage && staging.size >= mapped_upload_bytes && !traits.adopted) {
        VERSO_TRY_ASSIGN(handle->maker, try_to_allocate(staging.size, [&] { upload.allocate_mapped(); }));
    } else {
        upload.allocate_on_host();
    }
    if (!upload.bytes()) return fail(ErrorCode::out_of_memory, "The host has no room for {} bytes.", staging.size);
    return std::unique_ptr<core::Native>(std::move(handle));
}

core::NativeResult Driver::create(const core::SurfaceRecord& surface) {
    Result<std::unique_ptr<ContextSurface>> window = wrong_thread();
    context_->run([&] { window = context_->create_surface(surface); });
    if (!window) return window.error();
    return std::unique_ptr<core::Native>(
        std::make_unique<ContextObject<ContextSurface>>(*context_, std::move(*window)));
}

Result<std::byte*> Driver::map(const core::StagingRecord& staging, uint64_t bytes) {
    if (staging.direction == core::Direction::upload) return object_of<UploadStaging>(&staging).bytes();
    if (std::byte* fetched = object_of<DownloadStaging>(&staging).bytes()) return fetched;
    return fail(ErrorCode::out_of_memory, "The GL driver could not map {} bytes that were read. Read less at a time.",
                bytes);
}

Result<void> Driver::submit(const core::Submission& submission) {
    has_several_callers();
    submitted_ = submission.serial;
    const auto job = [this, &submission] { queue_->submit(submission); };
    // Waiting for the swap keeps the caller in step with the display.
    submission.surface ? context_->run(job) : context_->post(job);
    return {};
}

Result<core::Serial> Driver::completed() {
    Result<core::Serial> done = progress_.completed();
    if (!done || !context_->is_driven_here()) return done;
    if (*done < submitted_ || context_->owner == Context::Owner::browser)
        context_->run([this] { queue_->collect({}); });
    return progress_.completed();
}

void Driver::wait([[maybe_unused]] core::Serial serial, [[maybe_unused]] std::chrono::nanoseconds timeout) {
#ifndef __EMSCRIPTEN__
    if (!context_->is_driven_here()) return progress_.wait(serial, timeout);
    context_->run([this, timeout] { queue_->collect(timeout); });
#endif
}

void Driver::drain(core::Serial serial) {
    core::Driver::drain(serial);
    if (context_->is_driven_here()) return;
    context_->run([] {}); // Objects may still be on their way in or out, which must not overlap the process's exit.
    workers_->finish_jobs();
}

} // namespace verso::gles
