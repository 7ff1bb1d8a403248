#pragma once

#include "backends/soft/jit/compile.h"
#include "backends/soft/jit/jit.h"

namespace verso::soft::jit {

/// Machine code in pages of its own, which are never writable and executable at once.
class Executable {
public:
    static Result<Executable> load(const MachineCode& code);

    ShaderFunction function() const { return reinterpret_cast<ShaderFunction>(pages_.get()); }
    size_t scratch_bytes() const { return scratch_bytes_; }

private:
    struct Unmap {
        size_t bytes;
        void operator()(void* pages) const;
    };

    Executable(void* pages, const MachineCode& code)
        : pages_(pages, {code.image.size()}), scratch_bytes_(code.scratch_bytes) {}

    std::unique_ptr<void, Unmap> pages_;
    size_t scratch_bytes_;
};

} // namespace verso::soft::jit
