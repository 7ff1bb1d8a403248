#pragma once

#include <verso/scene/lighting.h>

#include "command.h"

namespace verso::cli {

/// How `verso render` and `verso view` light a model.
struct LightFlags {
    std::string environment;
    scene::Lighting lighting; ///< All but its environment and its contact shadow.
    bool contact_shadow = false;

    void declare(Arguments& arguments);
};

} // namespace verso::cli
