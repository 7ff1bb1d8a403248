#include "render/camera_file.h"

#include "base/fail.h"
#include "platform/paths.h"

#include <algorithm>

namespace verso::cli {

namespace fs = std::filesystem;

Result<std::string> describe_cameras(const Director& director, const OutputPaths& paths) {
    const fs::path folder = fs::absolute(platform::path_of(paths.cameras.at(0))).parent_path();
    const auto from_there = [&](const NumberedPath& path, uint32_t frame) -> Result<std::string> {
        if (!path) return std::string();
        std::error_code error;
        const fs::path file = fs::proximate(fs::absolute(platform::path_of(path.at(frame))), folder, error);
        if (error) return fail(ErrorCode::io_error, "{} cannot be reached: {}", path.at(frame), error.message());
        std::string text = platform::text_of(file);
        std::ranges::replace(text, char(fs::path::preferred_separator), '/');
        return text;
    };
    std::vector<scene::PosedPicture> pictures;
    for (uint32_t frame = 0; frame < director.frame_count(); ++frame) {
        VERSO_TRY_ASSIGN(const scene::View view, director.view_of(frame));
        scene::PosedPicture& picture = pictures.emplace_back(scene::PosedPicture{view.camera, view.size});
        VERSO_TRY_ASSIGN(picture.path, from_there(paths[scene::Output::color], frame));
        VERSO_TRY_ASSIGN(picture.depth_path, from_there(paths[scene::Output::depth], frame));
    }
    return scene::transforms_json(pictures);
}

void remove_cameras_of_earlier_run(const OutputPaths& paths) {
    const fs::path file = platform::path_of(paths.cameras.at(0));
    std::error_code ignored; // Writing the new file tells of any trouble.
    if (fs::is_regular_file(fs::symlink_status(file, ignored))) fs::remove(file, ignored);
}

} // namespace verso::cli
