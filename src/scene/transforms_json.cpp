#include "base/fail.h"
#include "scene/files/text.h"
#include "scene/names.h"
#include "scene/projection.h"

#include <fmt/format.h>

#include <algorithm>

namespace verso::scene {
namespace {

Result<std::string> json_path(std::string_view path) {
    if (to_utf8(path) != path)
        return fail(ErrorCode::invalid_argument, "the path {} is not UTF-8, so JSON cannot hold it: rename it",
                    quote(path));
    std::string text = "\"";
    for (const char letter : path)
        text += letter == '"' || letter == '\\' || uint8_t(letter) < ' ' ? fmt::format("\\u{:04x}", int(letter))
                                                                         : std::string{letter};
    return text + '"';
}

Result<std::string> lens_members(const PosedPicture& picture) {
    VERSO_TRY(validate(picture.camera));
    VERSO_TRY_ASSIGN(const Intrinsics lens, intrinsics_of(picture.camera.lens, picture.size));
    return fmt::format(R"("fl_x": {}, "fl_y": {}, "cx": {}, "cy": {}, "w": {}, "h": {})", lens.fx, lens.fy,
                       lens.cx + 0.5, lens.cy + 0.5, picture.size.width, picture.size.height);
}

std::string rows_of(const glm::dmat4& matrix) {
    std::string rows;
    for (int row = 0; row < 4; ++row)
        rows += fmt::format("{}[{}, {}, {}, {}]", row == 0 ? "" : ", ", matrix[0][row], matrix[1][row], matrix[2][row],
                            matrix[3][row]);
    return rows;
}

} // namespace

Result<std::string> transforms_json(std::span<const PosedPicture> pictures) {
    std::vector<std::string> lenses;
    for (const PosedPicture& picture : pictures) {
        VERSO_TRY_ASSIGN(lenses.emplace_back(), lens_members(picture));
    }
    // Other readers of such files look for the lens only at the top.
    const bool share_lens = !lenses.empty() && std::ranges::count(lenses, lenses.front()) == std::ssize(lenses);
    std::string text = "{\n  \"camera_model\": \"OPENCV\",\n";
    if (share_lens) text += fmt::format("  {},\n", lenses.front());
    text += "  \"frames\": [";
    for (size_t index = 0; index < pictures.size(); ++index) {
        const PosedPicture& picture = pictures[index];
        text += index == 0 ? "\n    {" : ",\n    {";
        for (const auto& [key, path] :
             {std::pair("file_path", picture.path), {"depth_file_path", picture.depth_path}}) {
            VERSO_TRY_ASSIGN(const std::string quoted, json_path(path));
            if (!path.empty()) text += fmt::format("\"{}\": {}, ", key, quoted);
        }
        if (!share_lens) text += lenses[index] + ", ";
        text += fmt::format("\"transform_matrix\": [{}]}}", rows_of(picture.camera.to_world));
    }
    return text + "\n  ]\n}\n";
}

} // namespace verso::scene
