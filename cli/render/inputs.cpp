#include "render/inputs.h"

#include <verso/scene/load.h>

#include "base/fail.h"
#include "platform/paths.h"

#include <filesystem>

namespace verso::cli {
namespace {

namespace fs = std::filesystem;
using platform::path_of;

/// Empty if there is no such file.
fs::path real_path(const fs::path& path) {
    std::error_code missing;
    return platform::real_path(path, missing);
}

} // namespace

Inputs::Inputs(const RenderFlags& flags) : flags_(flags), files_{real_path(path_of(flags.light.environment))} {
    std::error_code no_folder;
    for (const auto& face : fs::directory_iterator(path_of(flags.light.environment), no_folder))
        files_.insert(real_path(face));
    for (const std::string& model : flags.models) {
        files_.insert(real_path(path_of(model)));
        const fs::path folder = ("." / path_of(model)).parent_path();
        models_by_root_[real_path(flags.loading.asset_root.empty() ? folder : path_of(flags.loading.asset_root))]
            .push_back(model);
    }
}

Result<void> Inputs::check_spared(const std::string& output) {
    const fs::path file = real_path(path_of(output));
    if (file.empty()) return {};
    for (fs::path folder = file; folder.has_relative_path();) {
        folder = folder.parent_path();
        for (const std::string& model : std::exchange(models_by_root_[folder], {}))
            if (const auto files = scene::list_model_files(model, flags_.loading))
                for (const std::string& input : *files) files_.insert(path_of(input));
    }
    if (!files_.contains(file)) return {};
    return fail(ErrorCode::invalid_argument, "{} is one of the inputs, and would be lost; write elsewhere", output);
}

} // namespace verso::cli
