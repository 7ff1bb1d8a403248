#pragma once

#include "bundle/shader_code.h"
#include "jit/log.h"

#include <verso/base/callback.h>

#include <map>
#include <mutex>
#include <set>

namespace verso::raster {

struct DrawState;

/// Turns what shaders log into messages. They come in the order of pixels or invocations, so that they do not depend on
/// the threads. Any thread may call it, but all of them for the same pass or dispatch.
class Debugger {
public:
    using Listener = Callback<std::string_view>;

    explicit Debugger(Listener listener) : listener_(std::move(listener)) {}

    /// The number under which the shader logs. The shader is kept alive from then on.
    uint32_t id_of(const Shader& shader);
    /// Empties a thread's logs.
    void collect(std::span<uint32_t> print_log, std::span<uint32_t> fault_log);
    /// Looks for an attribute past the end of its buffer, among vertices that are about to be shaded.
    void check_vertices(const DrawState& state, std::span<const uint32_t> vertices, const uint32_t* instances);
    /// For an indirect draw that is left out, since its buffer holds only `held` indices.
    void add_stray_indices(const DrawState& state, uint32_t count, uint32_t first, uint32_t held);
    /// After a pass or dispatch. Tells of its prints, and of each kind of fault that is a shader's first.
    void report();

private:
    struct Entry : jit::LogRecord {
        Stage stage;
        std::vector<uint32_t> scalars;
        uint64_t arrival = 0;
    };
    using Fault = std::pair<uint32_t, jit::Event>; ///< A shader's number, and a kind of fault.

    static bool comes_before(const Entry& a, const Entry& b);
    /// Returns whether the log held all that was asked of it.
    bool take_records(std::span<uint32_t> log);
    void add(Entry entry);
    void keep_first_prints();
    std::string describe(const Entry& entry) const;

    const Listener listener_;
    std::mutex mutex_;
    std::vector<Shader> shaders_;
    std::map<const bundle::ShaderCode*, uint32_t> ids_;
    std::set<Fault> reported_;

    // Since the last report.
    std::vector<Entry> prints_;
    std::map<Fault, Entry> faults_;
    uint64_t arrivals_ = 0;
    bool dropped_prints_ = false;
};

} // namespace verso::raster
