// A check is a function of a Trial: a coroutine if it reads from the device, and otherwise a plain one. Each file in
// checks/ is a chapter, and ends with the table of its checks.
#pragma once

#include "conformance/trial.h"

namespace verso::conformance {

struct CheckBody {
    CheckBody(void (*plain)(Trial&)) : plain(plain) {}
    CheckBody(Task<void> (*coroutine)(Trial&)) : coroutine(coroutine) {}

    void (*plain)(Trial&) = nullptr;
    Task<void> (*coroutine)(Trial&) = nullptr;
};

struct Check {
    std::string_view name;
    CheckBody body;
    Features needs;                              ///< Without one of these, the check is skipped.
    Features disabled;                           ///< The device is opened without these.
    uint64_t staging_budget = 0, memory_cap = 0; ///< 0 keeps the suite's.
};

#define VERSO_CHECK(function, ...)                                                                                     \
    Check { .name = #function, .body = (function), __VA_ARGS__ }

struct Chapter {
    std::string_view name;
    std::vector<Check> checks;
    bool on_fake = false; ///< For rules of core that show only while completion is held back.
};

Chapter readback_checks();
Chapter read_pixels_checks();
Chapter read_texels_checks();
Chapter ticket_checks();
Chapter reader_checks();
Chapter held_checks();
Chapter upload_checks();
Chapter cube_checks();
Chapter format_checks();
Chapter pass_checks();
Chapter draw_checks();
Chapter raster_checks();
Chapter primitive_checks();
Chapter blend_checks();
Chapter depth_checks();
Chapter depth_read_checks();
Chapter multisample_checks();
Chapter sample_checks();
Chapter sampler_checks();
Chapter shader_checks();
Chapter shader_form_checks();
Chapter compute_checks();
Chapter storage_format_checks();
Chapter copy_checks();
Chapter mip_checks();
Chapter query_checks();
Chapter feature_checks();
Chapter device_checks();
Chapter load_checks();

} // namespace verso::conformance
