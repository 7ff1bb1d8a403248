#include "raster/geometry/bins.h"

#include "raster/memory.h"

#include <algorithm>

namespace verso::raster {
namespace {

constexpr size_t budget_bytes = 128 << 20, least_budget_bytes = 8 << 20;
/// A job whose every triangle is clipped by every plane, with every varying in use, needs most of this.
constexpr size_t job_bytes = 32 << 20;
constexpr uint32_t stretch_rows = 8192;

} // namespace

Arena::Arena(uint32_t threads) : memory_(allocate_zeroed(budget_bytes + threads * job_bytes)) {}

void Arena::clear(uint32_t sharers) {
    budget_ = uint32_t(std::max(budget_bytes / sharers, least_budget_bytes) / sizeof(Row));
    used_ = 0;
}

void Arena::refill(Cursor& cursor, uint32_t count) {
    const uint32_t rows = std::max(count, stretch_rows);
    cursor.next = used_.fetch_add(rows);
    cursor.end = cursor.next + rows;
}

} // namespace verso::raster
