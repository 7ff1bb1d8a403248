// PTX, as the stand-in runs it: one list of instructions for all of a module's functions.
#pragma once

#include "memory.h"

#include <array>
#include <string>
#include <vector>

namespace stand_in {

constexpr uint32_t warp_size = 32;

/// 32 bits of a register, for each thread of a warp. A wider register is two, and a predicate is the lowest bit of one.
struct alignas(64) Plane : std::array<uint32_t, warp_size> {};

/// The first planes of every warp.
enum Special : uint32_t {
    thread_id,
    lane_id,
    thread_count,
    block_id,
    block_count = block_id + 3,
    special_planes = block_count + 3
};

struct Operand {
    uint32_t plane : 31 = 0;
    uint32_t is_wide : 1 = 0;
};

class Warp;

struct Instruction {
    /// How the threads go on.
    enum class Flow : uint8_t {
        plain,
        together, ///< It waits for the threads that its last operand names.
        branch,
        call,
        leave, ///< A function, or the kernel.
        barrier,
    };

    void (*run)(Warp& warp, const Instruction& instruction) = nullptr;
    Flow flow = Flow::plain;
    enum class Guard : uint8_t { none, if_set, if_clear } guard = Guard::none;
    uint8_t operand_count = 0;
    uint8_t spaces = 0; ///< A bit for each Space that an access may be in.
    Operand predicate;
    std::array<Operand, 6> operands; ///< As they are written, with the parts of a vector one by one.
    int32_t offset = 0;              ///< Of its address.
    uint32_t target = 0;             ///< Of a branch or a call.
    uint32_t line = 0;

    const Operand& last_operand() const { return operands[operand_count - 1]; }
};

struct Kernel {
    uint32_t start = 0, parameter_bytes = 0;
    uint32_t most_threads = 1024;
};

struct Module {
    /// Throws a std::runtime_error for PTX that it does not know.
    Module(std::string ptx, Heap& heap);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    std::string text;
    Heap& heap;
    std::vector<Instruction> code;
    std::map<std::string, Kernel, std::less<>> kernels;

    uint32_t planes = special_planes;
    std::map<uint64_t, Operand> constants; ///< Numbers lie in registers too.
    uint32_t local_bytes = 0;              ///< No function recurs, so each has a place of its own.
    uint32_t shared_bytes = 0;             ///< What a launch asks for comes after `dynamic_shared_start`.
    std::vector<uint64_t> variables;       ///< In the heap.

    static constexpr uint32_t dynamic_shared_start = 48 << 10;
};

/// Fills in `run`, `flow` and `spaces`, from a name such as "ld.global.v2.u32".
void decode(std::string_view opcode, Instruction& instruction);

} // namespace stand_in
