// SPIR-V's own words for its numbers, for messages.
#pragma once

#include <cstdint>
#include <string>

namespace verso::compiler {

// Each is empty for a number that is newer than SPIRV-Tools.

std::string capability_name(uint32_t capability);
std::string built_in_name(uint32_t built_in);
std::string image_format_name(uint32_t format);
std::string execution_model_name(uint32_t model);

} // namespace verso::compiler
