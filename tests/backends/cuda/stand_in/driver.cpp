// A stand-in for NVIDIA's libcuda, for tests on machines with no card. It interprets the very PTX that a card would be
// given, so the back end's kernels, its shader compiler and its driver calls are all tested as they ship.
//
// It is stricter than a card. Work runs as late as it may, only when the host asks after it, which shows a missing
// wait. New memory holds rubbish, and every access is checked against its allocation.
//
// STAND_IN_VERSION, STAND_IN_CARDS and STAND_IN_MEGABYTES make it an old driver, no card or a small one. A kernel
// whose name ends in STAND_IN_NO_STACK faults if it uses the stack. If STAND_IN_PTX names a folder, each module is
// saved there.
#include "raster/gpu/cuda_api.h"
#include "warp.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <mutex>
#include <set>

using namespace verso::raster::gpu::cu;
using stand_in::Space;

namespace {

constexpr Status invalid_value{1}, invalid_context{201}, not_found{500}, launch_failed{719};

struct Queue {
    void run_until(uint64_t count) {
        for (; done < count; ++done, pending.pop_front()) pending.front()();
    }
    uint64_t end() const { return done + pending.size(); }

    std::deque<std::function<void()>> pending;
    uint64_t done = 0;
};

int setting(const char* name, int usual) {
    const char* given = std::getenv(name);
    return given != nullptr ? std::stoi(given) : usual;
}

struct Card {
    void finish() {
        for (const std::shared_ptr<Queue>& queue : queues) queue->run_until(queue->end());
    }

    std::mutex mutex;
    pid_t process = 0;
    Status fault = Status::success; ///< It lasts, as a context's does.
    int users = 0;
    stand_in::Heap heap;
    std::shared_ptr<Queue> default_queue = std::make_shared<Queue>();
    std::set<std::shared_ptr<Queue>> queues{default_queue};
};

Card& card = *new Card;
thread_local int contexts_pushed = 0;

/// For the calls that need a context.
Status in_context(const std::function<Status()>& call) {
    if (card.process != getpid()) return Status::not_initialized;
    const std::lock_guard lock(card.mutex);
    if (contexts_pushed == 0 || card.users == 0) return invalid_context;
    try {
        if (card.fault == Status::success) return call();
    } catch (const std::runtime_error& fault) {
        fmt::print(stderr, "The stand-in for libcuda found a fault: {}\n", fault.what());
        card.fault = launch_failed;
    }
    return card.fault;
}

Status always(const std::function<void()>& call) {
    return in_context([&] { return call(), Status::success; });
}

uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

Status allocate(std::byte** memory, Space space, size_t bytes) {
    return in_context([&] {
        if (space == Space::card && bytes > card.heap.room) card.finish();
        *memory = reinterpret_cast<std::byte*>(card.heap.allocate(space, bytes)); // NOLINT(performance-no-int-to-ptr)
        return *memory != nullptr ? Status::success : Status::out_of_memory;
    });
}

} // namespace

namespace verso::raster::gpu::cu {

struct OpaqueStream {
    std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};
struct OpaqueEvent {
    void run() const {
        if (queue) queue->run_until(position);
    }

    std::shared_ptr<Queue> queue;
    uint64_t position = 0;
};
struct OpaqueLink {
    std::string ptx;
};
struct OpaqueFunction {
    const stand_in::Module& module;
    const stand_in::Kernel& kernel;
    bool has_stack;
};
struct OpaqueModule {
    stand_in::Module module;
    std::deque<OpaqueFunction> functions;
};

namespace {

/// 0, 1 and 2 all name a default stream.
const std::shared_ptr<Queue>& queue_of(Stream stream) {
    return address_of(stream) <= 2 ? card.default_queue : stream->queue;
}

Status enqueue(Stream stream, std::function<void()> work) {
    return always([&] { queue_of(stream)->pending.push_back(std::move(work)); });
}

} // namespace

#pragma GCC visibility push(default)
extern "C" {

#define VERSO_DECLARE(name, ...) Status name(__VA_ARGS__);
VERSO_CUDA_FUNCTIONS(VERSO_DECLARE)

Status cuDriverGetVersion(int* version) { return *version = setting("STAND_IN_VERSION", 12'000), Status::success; }

Status cuInit(unsigned) {
    const std::lock_guard lock(card.mutex);
    if (setting("STAND_IN_CARDS", 1) == 0) return Status::no_device;
    if (card.process == 0) card.process = getpid();
    return card.process == getpid() ? Status::success : Status::not_initialized;
}

Status cuGetErrorString(Status status, const char** text) {
    *text = status == Status::not_initialized ? "initialization error" : "the stand-in refused a call";
    return Status::success;
}

Status cuDeviceGetCount(int* count) { return *count = 1, Status::success; }
Status cuDeviceGet(Device* device, int ordinal) { return *device = ordinal, Status::success; }
Status cuDeviceGetUuid_v2(Uuid* uuid, Device) { return uuid->fill(0x57), Status::success; }

Status cuDeviceGetName(char* name, int room, Device) {
    return std::snprintf(name, room, "Stand-in for a card") > 0 ? Status::success : invalid_value;
}

Status cuDeviceGetPCIBusId(char* address, int room, Device) {
    return std::snprintf(address, room, "0000:FE:00.0") > 0 ? Status::success : invalid_value;
}

Status cuDeviceGetAttribute(int* value, Attribute attribute, Device) {
    *value = attribute == Attribute::major_capability ? 9 : attribute == Attribute::integrated ? 0 : 1;
    return Status::success;
}

Status cuDevicePrimaryCtxRetain(Context* context, Device) {
    const std::lock_guard lock(card.mutex);
    if (card.users++ == 0) card.heap.room = uint64_t(setting("STAND_IN_MEGABYTES", 4096)) << 20;
    *context = reinterpret_cast<Context>(&card);
    return Status::success;
}

Status cuDevicePrimaryCtxRelease_v2(Device) {
    const std::lock_guard lock(card.mutex);
    if (--card.users == 0 && card.fault != Status::success) {
        card.fault = Status::success;
        card.queues = {card.default_queue = std::make_shared<Queue>()};
    }
    return Status::success;
}

Status cuCtxPushCurrent_v2(Context) { return ++contexts_pushed, Status::success; }
Status cuCtxPopCurrent_v2(Context*) { return --contexts_pushed, Status::success; }

Status cuStreamCreate(Stream* stream, unsigned) {
    return always([&] { card.queues.insert((*stream = new OpaqueStream)->queue); });
}

Status cuStreamSynchronize(Stream stream) {
    return always([&] { queue_of(stream)->run_until(queue_of(stream)->end()); });
}

Status cuStreamDestroy_v2(Stream stream) {
    return always([&] {
        stream->queue->run_until(stream->queue->end());
        card.queues.erase(stream->queue);
        delete stream;
    });
}

Status cuEventCreate(Event* event, unsigned) {
    return always([&] { *event = new OpaqueEvent; });
}

Status cuEventDestroy_v2(Event event) {
    return always([&] { delete event; });
}

Status cuEventRecord(Event event, Stream stream) {
    return always([&] { *event = {queue_of(stream), queue_of(stream)->end()}; });
}

Status cuStreamWaitEvent(Stream stream, Event event, unsigned) {
    return always([&] { queue_of(stream)->pending.emplace_back([recorded = *event] { recorded.run(); }); });
}

Status cuEventSynchronize(Event event) {
    return always([&] { event->run(); });
}

Status cuEventQuery(Event event) { return cuEventSynchronize(event); }

Status cuMemPoolCreate(Pool* pool, const PoolProperties*) {
    return *pool = reinterpret_cast<Pool>(&card), Status::success;
}
Status cuMemPoolSetAttribute(Pool, PoolAttribute, void*) { return Status::success; }
Status cuMemPoolDestroy(Pool) { return Status::success; }

Status cuMemAllocFromPoolAsync(std::byte** memory, size_t bytes, Pool, Stream) {
    return allocate(memory, Space::card, bytes);
}
Status cuMemHostAlloc(std::byte** memory, size_t bytes, unsigned) { return allocate(memory, Space::pinned, bytes); }

Status cuMemFreeAsync(std::byte* memory, Stream stream) {
    return enqueue(stream, [=] { card.heap.free(address_of(memory)); });
}

Status cuMemFreeHost(std::byte* memory) {
    return always([&] { card.finish(), card.heap.free(address_of(memory)); });
}

Status cuMemsetD8Async(std::byte* to, unsigned char value, size_t bytes, Stream stream) {
    return enqueue(stream, [=] { std::ranges::fill(card.heap.bytes_at(address_of(to), bytes), std::byte(value)); });
}

Status cuMemcpyAsync(std::byte* to, const std::byte* from, size_t bytes, Stream stream) {
    return enqueue(stream, [=] {
        std::ranges::copy(card.heap.bytes_at(address_of(from), bytes),
                          card.heap.bytes_at(address_of(to), bytes).begin());
    });
}

Status cuLinkCreate_v2(unsigned, JitOption*, void**, Link* link) {
    return always([&] { *link = new OpaqueLink; });
}

Status cuLinkAddData_v2(Link link, InputType, const void* data, size_t, const char*, unsigned, JitOption*, void**) {
    link->ptx = static_cast<const char*>(data);
    if (const char* folder = std::getenv("STAND_IN_PTX"))
        std::ofstream(fmt::format("{}/{:016x}.ptx", folder, std::hash<std::string>()(link->ptx))) << link->ptx;
    return Status::success;
}

Status cuLinkComplete(Link link, const void** image, size_t* bytes) {
    return *image = link->ptx.c_str(), *bytes = link->ptx.size() + 1, Status::success;
}

Status cuLinkDestroy(Link link) { return delete link, Status::success; }

Status cuModuleLoadData(Module* module, const void* image) {
    return always([&] { *module = new OpaqueModule{{static_cast<const char*>(image), card.heap}}; });
}

Status cuModuleUnload(Module module) {
    return always([&] { card.finish(), delete module; });
}

Status cuModuleGetFunction(Function* function, Module module, const char* name) {
    return in_context([&] {
        const auto found = module->module.kernels.find(name);
        if (found == module->module.kernels.end()) return not_found;
        const char* denied = std::getenv("STAND_IN_NO_STACK");
        const bool has_stack = denied == nullptr || !std::string_view(name).ends_with(denied);
        *function = &module->functions.emplace_back(module->module, found->second, has_stack);
        return Status::success;
    });
}

Status cuFuncGetAttribute(int* value, FunctionAttribute, Function function) {
    return *value = int(function->kernel.most_threads), Status::success;
}

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function, int, size_t) {
    return *blocks = 1, Status::success;
}

Status cuLaunchKernel(Function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                      unsigned block_y, unsigned block_z, unsigned shared_bytes, Stream stream, void** parameters,
                      void**) {
    if (grid_x - 1 >= INT32_MAX || grid_y - 1 >= UINT16_MAX || grid_z - 1 >= UINT16_MAX ||
        block_x - 1 >= function->kernel.most_threads || block_y * block_z != 1 ||
        function->module.shared_bytes + shared_bytes > 48 << 10)
        return invalid_value;
    const auto* parameter = static_cast<const std::byte*>(parameters[0]);
    const stand_in::Launch launch{function->module,
                                  function->kernel,
                                  {grid_x, grid_y, grid_z},
                                  block_x,
                                  shared_bytes,
                                  {parameter, parameter + function->kernel.parameter_bytes},
                                  function->has_stack};
    return enqueue(stream, [launch] { stand_in::run(launch); });
}

} // extern "C"
#pragma GCC visibility pop

} // namespace verso::raster::gpu::cu
