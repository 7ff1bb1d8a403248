#include "raster/gpu/card.h"

#include "base/fail.h"
#include "base/ranges.h"
#include "platform/process.h"

namespace verso::raster::gpu {
namespace {

/// A pool that is larger gives what is free back to the system whenever a thread waits, and is slow to take it again.
constexpr uint64_t most_bytes_kept = uint64_t(4) << 30;

} // namespace

Card::Card(const cu::Api& api, cu::Device device) : api_(api), device_(device), process_(platform::process_id()) {
    cu::Context context = nullptr;
    check(api_.cuDevicePrimaryCtxRetain(&context, device));
    context_.reset(context, [this, device](cu::Context) {
        if (!is_inherited()) api_.cuDevicePrimaryCtxRelease_v2(device);
    });
    int multiprocessors = 0;
    check(api_.cuDeviceGetAttribute(&multiprocessors, cu::Attribute::multiprocessors, device));
    multiprocessors_ = uint32_t(multiprocessors);

    // A pool of our own leaves the settings of the host's alone.
    cu::Pool pool = nullptr;
    const cu::PoolProperties properties{.device = device};
    call(api_.cuMemPoolCreate, &pool, &properties);
    pool_.reset(pool, [this](cu::Pool it) { attempt(api_.cuMemPoolDestroy, it); });
    uint64_t threshold = most_bytes_kept;
    call(api_.cuMemPoolSetAttribute, pool, cu::PoolAttribute::release_threshold, &threshold);
    stream_ = make_stream();
}

bool Card::is_inherited() const { return platform::process_id() != process_; }

void Card::check_process() const {
    if (is_inherited())
        throw Exception(fail(ErrorCode::device_lost, "A CUDA device does not survive a fork; open it in a process "
                                                     "whose parent has not used CUDA, or spawn a new one."));
}

void Card::check(cu::Status status) const {
    if (status == cu::Status::success) return;
    check_process();
    if (status == cu::Status::out_of_memory)
        throw Exception(fail(ErrorCode::out_of_memory, "The card, or pinned host memory, is full; free some."));
    throw Exception(fail(ErrorCode::device_lost, "CUDA failed: {}.", api_.text_of(status)));
}

// The plain way to free memory would wait for all the work in the context, the host's too.
std::shared_ptr<std::byte> Card::allocate(size_t bytes, uint8_t byte) const {
    bytes = round_up(std::max<size_t>(bytes, 1), 16);
    std::byte* memory = nullptr;
    call(api_.cuMemAllocFromPoolAsync, &memory, bytes, pool_.get(), stream());
    std::shared_ptr<std::byte> owned(memory, [this](std::byte* it) { attempt(api_.cuMemFreeAsync, it, stream()); });
    fill(memory, bytes, byte);
    return owned;
}

std::shared_ptr<std::byte> Card::allocate_pinned(size_t bytes) const {
    std::byte* memory = nullptr;
    call(api_.cuMemHostAlloc, &memory, std::max<size_t>(bytes, 1), 0);
    return {memory, [this](std::byte* it) { attempt(api_.cuMemFreeHost, it); }};
}

Card::Owned<cu::Stream> Card::make_stream() const {
    cu::Stream stream = nullptr;
    call(api_.cuStreamCreate, &stream, cu::non_blocking_stream);
    return {stream, [this](cu::Stream it) {
                finish(it);
                attempt(api_.cuStreamDestroy_v2, it);
            }};
}

Card::Owned<cu::Event> Card::make_event() const {
    cu::Event event = nullptr;
    call(api_.cuEventCreate, &event, cu::event_without_timing);
    return {event, [this](cu::Event it) { attempt(api_.cuEventDestroy_v2, it); }};
}

void Card::order(cu::Stream earlier, cu::Stream later) const {
    const Owned<cu::Event> event = make_event();
    record(event, earlier);
    hold_until(event, later);
}

bool Card::has_passed(const Owned<cu::Event>& event) const {
    const cu::Status status = attempt(api_.cuEventQuery, event.get());
    if (status != cu::Status::not_ready) check(status);
    return status == cu::Status::success;
}

// The driver could load the PTX itself, but only for one thread at a time.
Card::Owned<cu::Module> Card::load(const std::string& ptx) const {
    std::array<char, 1024> log{};
    std::array options{cu::JitOption::error_log, cu::JitOption::error_log_bytes};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the API passes numbers so.
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    cu::Link link = nullptr;
    call(api_.cuLinkCreate_v2, unsigned(options.size()), options.data(), values.data(), &link);
    const Owned<cu::Link> keeps_image(link, [this](cu::Link it) { attempt(api_.cuLinkDestroy, it); });
    cu::Status status = attempt(api_.cuLinkAddData_v2, link, cu::InputType::ptx, ptx.c_str(), ptx.size() + 1, "verso",
                                0, nullptr, nullptr);
    const void* image = nullptr;
    size_t bytes = 0;
    if (status == cu::Status::success) status = attempt(api_.cuLinkComplete, link, &image, &bytes);
    if (status != cu::Status::success && log[0] != '\0')
        throw Exception(fail(ErrorCode::bad_shader, "NVIDIA's driver could not compile a pipeline: {}", log.data()));
    check(status);
    cu::Module module = nullptr;
    call(api_.cuModuleLoadData, &module, image);
    return {module, [this](cu::Module it) { attempt(api_.cuModuleUnload, it); }};
}

cu::Function Card::find(const Owned<cu::Module>& module, const char* name) const {
    cu::Function function = nullptr;
    call(api_.cuModuleGetFunction, &function, module.get(), name);
    return function;
}

uint32_t Card::most_threads(cu::Function kernel) const {
    int threads = 0;
    call(api_.cuFuncGetAttribute, &threads, cu::FunctionAttribute::max_threads, kernel);
    return uint32_t(threads);
}

uint32_t Card::blocks_at_once(cu::Function kernel, uint32_t threads) const {
    int blocks = 0;
    call(api_.cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, kernel, int(threads), 0);
    return uint32_t(blocks) * multiprocessors_;
}

} // namespace verso::raster::gpu
