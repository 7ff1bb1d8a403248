// The PTX that our build compiled from `kernels/`, function by function.
#pragma once

#include <map>
#include <span>
#include <string>

namespace verso::raster::gpu {

/// The code for each `paste NAME;`.
using Pastes = std::map<std::string, std::string, std::less<>>;

/// `text` with each of its `paste` statements replaced.
std::string with_pastes(std::string_view text, const Pastes& pastes);

/// The body of a VERSO_ROUTINE, as a block.
const std::string& routine(std::string_view name);

struct ModuleParts {
    std::span<const char* const> kernels;
    std::string globals;  ///< Before the kernels.
    std::string bounds;   ///< The directives that size the blocks of each that has none of its own.
    std::string prologue; ///< At the start of each body.
    Pastes pastes;
    std::string_view unreached{}; ///< Functions with this in their names are never called, and get empty bodies.
};

/// A whole module, with the functions that its kernels call and no others.
std::string module_of(const ModuleParts& parts);

} // namespace verso::raster::gpu
