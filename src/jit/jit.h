// Turns a shader's SPIR-V into vector code that runs on a Batch, one invocation to a lane. The rasterizer asks for a
// routine when a pipeline is made, and for its code when it knows what images are bound. A compile takes about a
// millisecond, so nothing is kept on disk or done in the background. compile.h lists the steps.
#pragma once

#include "jit/compile.h"

#include <verso/state/specialization.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace verso::jit {

/// One specialized shader. It has a *variant* of its code for each way that its image instructions have been written.
/// Any thread may call it at any time.
class Routine {
public:
    /// Compiles a shader that has no images at once. Throws an Exception for one that cannot be run.
    explicit Routine(Source source);

    const Interface& interface() const { return interface_; }
    /// `key` holds all that the writer's code depends on. The first call with a key compiles, on the calling thread and
    /// holding no lock. The code lasts as long as the routine. Throws an Exception, or std::bad_alloc.
    const MachineCode& variant(std::string_view key, const ImageWriter& image_writer) const;
    /// Null until that has been called.
    const MachineCode* compiled_variant(std::string_view key) const;

private:
    const Source source_;
    Interface interface_;
    mutable std::mutex mutex_;
    mutable std::map<std::string, MachineCode, std::less<>> variants_;
};

/// Any thread may call it at any time. Its routines may outlive it.
class Jit {
public:
    explicit Jit(InstructionSet instruction_set) : instruction_set_(instruction_set) {}

    /// Compiles on the calling thread, and holds no lock meanwhile. Requests for the same Shader and values share a
    /// routine while it lives. Outputs that are not wanted are neither computed nor written.
    Result<std::shared_ptr<const Routine>> request(const Shader& shader, std::span<const Specialization> specialization,
                                                   ComponentMask wanted_outputs = ~ComponentMask(0),
                                                   std::optional<uint32_t> debug_id = {});

private:
    using Key =
        std::tuple<const bundle::ShaderCode*, ComponentMask, std::map<uint32_t, uint32_t>, std::optional<uint32_t>>;

    std::shared_ptr<const Routine> find(const Key& key);
    /// Gives an equal routine instead, if another thread has made one meanwhile.
    std::shared_ptr<const Routine> share(const Key& key, std::shared_ptr<const Routine> routine);

    const InstructionSet instruction_set_;
    std::mutex mutex_;
    std::map<Key, std::weak_ptr<const Routine>> routines_;
    size_t sweep_at_ = 0;
};

} // namespace verso::jit
