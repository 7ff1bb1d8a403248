#include "render/inputs.h"

#include "base/fail.h"
#include "models.h"

#include <filesystem>

namespace verso::cli {
namespace {

namespace fs = std::filesystem;

/// Empty if there is no such file.
fs::path real_path(const fs::path& path) {
    std::error_code missing;
    return fs::canonical(path, missing);
}

} // namespace

Inputs::Inputs(const RenderFlags& flags)
    : flags_(flags), files_{real_path(flags.environment)}, added_(flags.models.size()) {
    std::error_code no_folder;
    for (const auto& face : fs::directory_iterator(flags.environment, no_folder)) files_.insert(real_path(face));
    for (size_t index = 0; index < flags.models.size(); ++index) {
        const fs::path folder = (fs::path(".") / flags.models[index]).parent_path();
        models_by_root_[real_path(flags.asset_root.empty() ? folder : fs::path(flags.asset_root))].push_back(index);
    }
}

void Inputs::add(size_t index, const scene::Model& model) {
    added_[index] = true;
    for (const std::string& file : model.files) files_.insert(real_path(file));
}

Result<void> Inputs::check_spared(const std::string& output) {
    const fs::path file = real_path(output);
    if (file.empty()) return {};
    for (fs::path folder = file; folder.has_relative_path();) {
        folder = folder.parent_path();
        for (const size_t index : std::exchange(models_by_root_[folder], {})) {
            if (added_[index]) continue;
            if (const Result<scene::Model> model = load_model(flags_.models[index], flags_.asset_root))
                add(index, *model);
        }
    }
    if (!files_.contains(file)) return {};
    return fail(ErrorCode::invalid_argument, "{} is one of the inputs, and would be lost; write elsewhere", output);
}

} // namespace verso::cli
