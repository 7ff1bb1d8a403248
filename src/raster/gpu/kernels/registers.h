// The kernels' end of the linker. C++ cannot name code that is yet to be generated without a call, and a call would put
// its arrays on the stack. So a kernel leaves a `paste` statement, and values cross in registers that have names.
#pragma once

#include "raster/gpu/kernels/warp.h"
#include "raster/gpu/settings.h"

#include <utility>

/// The linker puts the code of that name here.
#define VERSO_PASTE(name) asm volatile("paste " #name ";")

VERSO_BEGIN_KERNELS

template <class T>
using Words = std::array<uint32_t, sizeof(T) / 4>;

template <Bank B, size_t Index>
VERSO_INLINE uint32_t given_word() {
    uint32_t word;
    asm("mov.b32 %0, %%bank%1_%2;" : "=r"(word) : "n"(int(B)), "n"(Index));
    return word;
}

template <Bank B, size_t Index>
VERSO_INLINE void give_word(uint32_t word) {
    asm volatile("mov.b32 %%bank%0_%1, %2;" : : "n"(int(B)), "n"(Index), "r"(word));
}

/// For a routine, or for settings: the bank does not change while it is read.
template <Bank B, class T>
VERSO_INLINE T given() {
    static_assert(sizeof(T) <= 4 * bank_words);
    return []<size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
        return std::bit_cast<T>(Words<T>{given_word<B, Index>()...});
    }(std::make_index_sequence<sizeof(T) / 4>());
}

template <Bank B, class T>
VERSO_INLINE void give(const T& value) {
    static_assert(sizeof(T) <= 4 * bank_words);
    [words = std::bit_cast<Words<T>>(value)]<size_t... Index>(std::index_sequence<Index...>) {
        (give_word<B, Index>(words[Index]), ...);
    }(std::make_index_sequence<sizeof(T) / 4>());
}

VERSO_INLINE PipelineSettings settings() { return given<Bank::setting, PipelineSettings>(); }

// A shader's own registers, which `jit/ptx/ptx.h` describes.

/// The Lanes at `Offset` in a Batch, and the ones after it.
template <size_t Offset, size_t Count = 1>
struct BatchRegisters {
    static VERSO_INLINE std::array<Float, Count> get() {
        return [&]<size_t... Index>(std::index_sequence<Index...>) {
            return std::array{get_one<Index>()...};
        }(std::make_index_sequence<Count>());
    }
    static VERSO_INLINE void set(const std::array<Float, Count>& values) {
        [&]<size_t... Index>(std::index_sequence<Index...>) {
            (set_one<Index>(values[Index]), ...);
        }(std::make_index_sequence<Count>());
    }

private:
    template <size_t Index>
    static VERSO_INLINE Float get_one() {
        Float value;
        asm volatile("mov.b32 %0, %%batch%1;" : "=f"(value.raw) : "n"(Offset / sizeof(Lanes) + Index));
        return value;
    }
    template <size_t Index>
    static VERSO_INLINE void set_one(Float value) {
        asm volatile("mov.b32 %%batch%0, %1;" : : "n"(Offset / sizeof(Lanes) + Index), "f"(value.raw));
    }
};

using Position = BatchRegisters<offsetof(Batch, position), 4>;

VERSO_INLINE void bind(const ShaderArguments& arguments, Watch* watch) {
    asm volatile("mov.b64 %%constants, %0;\nmov.b64 %%set0, %1;\nmov.b64 %%set1, %2;\nmov.b64 %%set2, %3;\n"
                 "mov.b64 %%watch, %4;\nmov.b32 %%quad, %5;"
                 :
                 : "l"(arguments.constants), "l"(arguments.sets[0]), "l"(arguments.sets[1]), "l"(arguments.sets[2]),
                   "l"(watch), "r"(own_quad()));
    static_assert(max_sets == 3);
}

VERSO_INLINE void set_live(bool live) { asm volatile("mov.b32 %%live, %0;" : : "r"(uint32_t(live))); }
VERSO_INLINE bool is_live() {
    uint32_t live;
    asm volatile("mov.b32 %0, %%live;" : "=r"(live));
    return live != 0;
}

VERSO_END_KERNELS
