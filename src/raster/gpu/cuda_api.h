// The part of NVIDIA's driver API that we call, declared here so that no toolkit is needed to build or to run.
#pragma once

#include <verso/base/result.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace verso::raster::gpu::cu {

enum class Status : int { success = 0, out_of_memory = 2, not_initialized = 3, no_device = 100, not_ready = 600 };
enum class Attribute : int { multiprocessors = 16, integrated = 18, major_capability = 75, memory_pools = 115 };
enum class FunctionAttribute : int { max_threads = 0 };
enum class JitOption : int { error_log = 5, error_log_bytes = 6 };
enum class InputType : int { ptx = 1 };
enum class PoolAttribute : int { release_threshold = 4 };
constexpr unsigned non_blocking_stream = 1, event_without_timing = 2;

using Device = int;
using Context = struct OpaqueContext*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using Link = struct OpaqueLink*;
using Module = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Pool = struct OpaquePool*;
using Uuid = std::array<uint8_t, 16>;

/// Its defaults ask for plain memory on one card.
struct PoolProperties {
    int allocation_type = 1, handle_types = 0, location_type = 1;
    Device device = 0;
    std::array<uint64_t, 9> unused{};
};

/// Each row is a symbol and its parameters. The host and the card share one space of addresses, so a `CUdeviceptr` is
/// a pointer here.
#define VERSO_CUDA_FUNCTIONS(X)                                                                                        \
    X(cuDriverGetVersion, int* version)                                                                                \
    X(cuInit, unsigned flags)                                                                                          \
    X(cuGetErrorString, Status status, const char** text)                                                              \
    X(cuDeviceGetCount, int* count)                                                                                    \
    X(cuDeviceGet, Device* device, int ordinal)                                                                        \
    X(cuDeviceGetName, char* name, int room, Device device)                                                            \
    X(cuDeviceGetUuid_v2, Uuid* uuid, Device device)                                                                   \
    X(cuDeviceGetPCIBusId, char* address, int room, Device device)                                                     \
    X(cuDeviceGetAttribute, int* value, Attribute attribute, Device device)                                            \
    X(cuDevicePrimaryCtxRetain, Context* context, Device device)                                                       \
    X(cuDevicePrimaryCtxRelease_v2, Device device)                                                                     \
    X(cuCtxPushCurrent_v2, Context context)                                                                            \
    X(cuCtxPopCurrent_v2, Context* context)                                                                            \
    X(cuStreamCreate, Stream* stream, unsigned flags)                                                                  \
    X(cuStreamDestroy_v2, Stream stream)                                                                               \
    X(cuStreamSynchronize, Stream stream)                                                                              \
    X(cuStreamWaitEvent, Stream stream, Event event, unsigned flags)                                                   \
    X(cuEventCreate, Event* event, unsigned flags)                                                                     \
    X(cuEventDestroy_v2, Event event)                                                                                  \
    X(cuEventRecord, Event event, Stream stream)                                                                       \
    X(cuEventQuery, Event event)                                                                                       \
    X(cuEventSynchronize, Event event)                                                                                 \
    X(cuMemPoolCreate, Pool* pool, const PoolProperties* properties)                                                   \
    X(cuMemPoolSetAttribute, Pool pool, PoolAttribute attribute, void* value)                                          \
    X(cuMemPoolDestroy, Pool pool)                                                                                     \
    X(cuMemAllocFromPoolAsync, std::byte** memory, size_t bytes, Pool pool, Stream stream)                             \
    X(cuMemFreeAsync, std::byte* memory, Stream stream)                                                                \
    X(cuMemHostAlloc, std::byte** memory, size_t bytes, unsigned flags)                                                \
    X(cuMemFreeHost, std::byte* memory)                                                                                \
    X(cuMemsetD8Async, std::byte* to, unsigned char value, size_t bytes, Stream stream)                                \
    X(cuMemcpyAsync, std::byte* to, const std::byte* from, size_t bytes, Stream stream)                                \
    X(cuLinkCreate_v2, unsigned count, JitOption* options, void** values, Link* link)                                  \
    X(cuLinkAddData_v2, Link link, InputType type, const void* data, size_t bytes, const char* name, unsigned count,   \
      JitOption* options, void** values)                                                                               \
    X(cuLinkComplete, Link link, const void** image, size_t* bytes)                                                    \
    X(cuLinkDestroy, Link link)                                                                                        \
    X(cuModuleLoadData, Module* module, const void* image)                                                             \
    X(cuModuleUnload, Module module)                                                                                   \
    X(cuModuleGetFunction, Function* function, Module module, const char* name)                                        \
    X(cuFuncGetAttribute, int* value, FunctionAttribute attribute, Function function)                                  \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, Function function, int threads, size_t shared_bytes)   \
    X(cuLaunchKernel, Function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,          \
      unsigned block_y, unsigned block_z, unsigned shared_bytes, Stream stream, void** parameters, void** extra)

struct Api {
#define VERSO_DECLARE(name, ...) Status (*name)(__VA_ARGS__) = nullptr; // NOLINT(bugprone-macro-parentheses)
    VERSO_CUDA_FUNCTIONS(VERSO_DECLARE)
#undef VERSO_DECLARE

    /// As in 11040 for CUDA 11.4.
    int version = 0;

    const char* text_of(Status status) const;
};

/// Opens and starts the driver. The error is `unavailable`, and says what is missing.
Result<Api> load();

} // namespace verso::raster::gpu::cu
