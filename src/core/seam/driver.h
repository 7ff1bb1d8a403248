// The seam between core and a back end. Core decides: it validates, tracks lifetimes, places barriers, owns staging and
// plans reads. A back end's driver translates, and trusts what it is given. It sees each resource as a record
// (records.h), to which it adds a native side, and all work as submissions of commands (commands.h). Serials number the
// submissions, and are how the driver says what is done. Back ends include nothing of core but this folder.
#pragma once

#include "core/seam/command_stream.h"

#include <verso/core/device.h>
#include <verso/core/options.h>

#include <bitset>
#include <chrono>
#include <functional>

namespace verso::core {

#ifdef __EMSCRIPTEN__
constexpr bool runs_in_browser = true;
#else
constexpr bool runs_in_browser = false;
#endif

/// How a driver differs from others, as data for core to plan with.
struct Traits {
    /// `submit` does the work, so core holds nothing back and stages no uploads. Needs `fills_new_resources`.
    bool synchronous = false;
    bool fills_new_resources = false; ///< A new resource's contents go to `Driver::fill`. Needs `zeroes_memory`.
    bool zeroes_memory = false;       ///< New resources are zero already.
    bool can_wait = !runs_in_browser; ///< Otherwise a call that would wait for room is `busy`.
    bool needs_barriers = true;       ///< Otherwise none are sent.
    bool converts_downloads = false;  ///< DownloadTexture works for every format and conversion.
    bool debugs = false; ///< Core then reports the mistakes that this driver would hide, to `debug_listener`.
    bool stores_bgra_as_rgba = false; ///< Core then swaps red and blue in every upload, download and buffer copy.
    bool adopted = false; ///< On a host's context: nothing is held back, and only the opening thread drives it.
    /// Freeing memory is slow, and `submit` may wait inside the driver while another thread allocates or frees.
    bool has_own_lock = false;
    bool submit_waits_for_work = false; ///< `submit` may wait until earlier submissions are done.
    /// From this size up, a read is packed into device scratch and downloaded detached. 0 is never.
    uint64_t detached_download_bytes = 0;
    uint32_t upload_row_alignment = 1, download_row_alignment = 1;
    uint32_t constants_alignment = 16;
    uint32_t import_alignment = 0; ///< For StagingRecord::imported. 0 imports nothing.
    double nanoseconds_per_tick = 1;
    uint64_t last_tick = UINT64_MAX; ///< All ones. After it, a timestamp wraps to 0.
    /// The formats whose stored bytes cannot be copied out as they are, or whose depth cannot as float32.
    std::bitset<format_count> needs_packing;
};

using NativeResult = Result<std::unique_ptr<Native>>;

/// Core does not lock around a driver, so that no thread waits for another's frame, upload or compile:
///
/// - `submit` runs on one thread at a time, not always the same one, in the order of the serials.
/// - Every other call, and the destruction of any native side, may come from any thread, beside `submit` and beside
///   each other. Two calls at once may read the same record, but never make, fill, map or destroy the same one.
/// - `map`, `share`, and `create` of a sampler, layout, binding set or query set may hold up other threads, so they
///   must not wait for a call that is under way. Nor may `completed`.
/// - An adopted driver gets all its calls on the thread that opened it.
///
/// An error is `out_of_memory` or `device_lost`; making a pipeline may also give `bad_shader`.
class Driver : public Native {
public:
    AdapterInfo adapter;
    Traits traits;

    virtual NativeResult create(const BufferRecord& buffer) = 0;
    virtual NativeResult create(const TextureRecord& texture) = 0;
    virtual NativeResult create(const SamplerRecord& sampler) = 0;
    virtual NativeResult create(const LayoutRecord& layout) = 0;
    virtual NativeResult create(const BindingSetRecord& bindings) = 0;
    virtual NativeResult create(const PipelineRecord& pipeline) = 0;
    virtual NativeResult create(const QuerySetRecord& queries) = 0;
    virtual NativeResult create(const StagingRecord& staging) = 0;
    /// Its error may also be `unavailable`. The size comes with each texture that is shown.
    virtual NativeResult create(const SurfaceRecord& surface);

    /// With Traits::fills_new_resources: does an upload from the caller's own bytes before it returns, without waiting
    /// for submitted work. No other call has seen the resource yet. A buffer's `size` need not be a multiple of 4, and
    /// a texture's area is a whole level of one layer.
    virtual void fill(const command::UploadBuffer& /*upload*/) {}
    virtual void fill(const command::UploadTexture& /*upload*/) {}

    /// Upload staging: where to write, asked for before each use. Download staging: its first `bytes`, asked for once
    /// after its submission is done. Both are valid until it is submitted again.
    virtual Result<std::byte*> map(const StagingRecord& staging, uint64_t bytes) = 0;

    /// Starts the work and returns. Any error loses the device.
    virtual Result<void> submit(const Submission& submission) = 0;
    /// The last serial that is done, with its downloads ready to map; 0 before the first. Never blocks. It may count a
    /// submission whose `submit` has yet to return.
    virtual Result<Serial> completed() = 0;
    /// Blocks until `completed` would report `serial` or an error, or for `timeout`. It may return early. The
    /// serial's `submit` has returned.
    virtual void wait(Serial serial, std::chrono::nanoseconds timeout) = 0;
    /// Comes before `wait` when the caller has no time limit. A driver that draws on the host may do some of the work
    /// up to `serial` on this thread.
    virtual void help(Serial /*serial*/) {}
    /// Before core destroys what work up to `serial` may use, when it cannot put that off. By default, it waits.
    virtual void drain(Serial serial);

    /// Level 0 of a 2D texture as it is now, in tight rows, if the driver can lend it without a copy. The bytes never
    /// change, and outlive the driver, and any thread may let go of them. All submitted work is done.
    virtual std::shared_ptr<const std::byte> share(const TextureRecord& /*texture*/) { return nullptr; }
    /// What `map` last gave for download staging, if it can be lent on the same terms.
    virtual std::shared_ptr<const std::byte> share(const StagingRecord& /*staging*/) { return nullptr; }
};

/// Where Verso's own findings go: to `on_driver_message`, or else to standard error. Empty without `driver_validation`.
Callback<std::string_view> debug_listener(const DeviceOptions& options);

/// An adapter that a back end found, and the way to start it.
struct Candidate {
    AdapterInfo adapter; ///< Features and limits may be missing until it starts.
    std::function<Result<std::unique_ptr<Driver>>()> start;
    /// For a browser: if set, begins what must be over before `start`, and calls `done` then, whatever came of it.
    std::function<void(std::function<void()> done)> prepare;
};

/// Each back end has a `find_adapters` of this type. Its error is `unavailable`, and says why there is none.
using FindAdapters = Result<std::vector<Candidate>>(const DeviceOptions& options);

/// Serials and handle generations start at `first_count`.
Result<Device> make_device(std::unique_ptr<Driver> driver, const DeviceOptions& options, uint32_t first_count = 1);

// For interop with a host.

Driver& driver_of(Device& device);
/// Makes a texture of a host's own. `wrap` is called under the device's lock, in place of `Driver::create`.
Result<Texture> wrap_texture(Device& device, const TextureDesc& desc,
                             const std::function<NativeResult(const TextureRecord&)>& wrap,
                             TextureAbilities abilities = {});

} // namespace verso::core
