// A floor or a wall crosses the near plane and covers the picture, and clipping it again for each of its quads would
// cost far more than shading them. So a step's first kernel leaves what it clips in a hash table, which the later ones
// read. Whatever finds no room there is clipped again.
#pragma once

#include "raster/gpu/kernels/clipper.h"

VERSO_BEGIN_KERNELS

struct ClipEntry {
    /// A triangle lies in one of so many entries in a row.
    static constexpr uint32_t tries = 4;

    static VERSO_INLINE ClipEntry& at(const ClipTable& table, uint32_t triangle, uint32_t attempt) {
        static_assert(sizeof(ClipEntry) == sizeof(ClipBytes));
        constexpr uint32_t golden_ratio = 0x9e3779b9;
        const uint32_t place = (__nvvm_mulhi_ui(triangle * golden_ratio, table.size) + attempt) & (table.size - 1);
        return *in_global(reinterpret_cast<ClipEntry*>(table.entries + place));
    }

    uint64_t step; ///< It is free unless this is the table's.
    uint32_t triangle;
    ClippedPart part;
};

VERSO_INLINE void leave_clipped(const ClipTable& table, uint32_t triangle, const ClippedPart& part) {
#pragma nounroll
    for (uint32_t attempt = 0; attempt < ClipEntry::tries; ++attempt) {
        ClipEntry& entry = ClipEntry::at(table, triangle, attempt);
        if (__atomic_exchange_n(&entry.step, table.step, __ATOMIC_RELAXED) == table.step) continue;
        entry.triangle = triangle;
        entry.part.parts = part.parts;
        // In pieces, since a longer copy goes byte by byte.
        VERSO_UNROLL
        for (uint32_t corner = 0; corner < 3; ++corner)
            entry.part.screen[corner] = part.screen[corner], entry.part.origins[corner] = part.origins[corner];
        return;
    }
}

/// Null if it was not left. A kernel that leaves parts must not call this, since it could find one half written.
VERSO_INLINE const ClippedPart* find_clipped(const ClipTable& table, uint32_t triangle) {
#pragma nounroll
    for (uint32_t attempt = 0; attempt < ClipEntry::tries; ++attempt) {
        const ClipEntry& entry = ClipEntry::at(table, triangle, attempt);
        if (entry.step != table.step) break;
        if (entry.triangle == triangle) return &entry.part;
    }
    return nullptr;
}

VERSO_END_KERNELS
