#pragma once

#include "bundle/shader_code.h"
#include "jit/log.h"

#include <verso/base/callback.h>

#include <map>
#include <mutex>
#include <set>

namespace verso::raster {

/// Turns what shaders log into messages. They come in the order of pixels or invocations, so that they do not depend on
/// the threads. Any thread may call it.
class Debugger {
public:
    using Listener = Callback<std::string_view>;

    explicit Debugger(Listener listener) : listener_(std::move(listener)) {}

    /// The number under which the shader logs. It is kept alive from then on.
    uint32_t id_of(const Shader& shader);
    /// Empties a thread's log.
    void collect(std::span<uint32_t> log);
    /// After a pass or dispatch. Tells of its prints, and of each kind of fault that is a shader's first.
    void report();

private:
    struct Entry : jit::LogRecord {
        Stage stage;
        std::vector<uint32_t> scalars;
        uint64_t arrival = 0;
    };
    using Fault = std::pair<uint32_t, jit::Event>; ///< By shader.

    static bool comes_before(const Entry& a, const Entry& b);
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
