#include "render/paths.h"

#include <verso/image/encode.h>

#include "base/fail.h"
#include "platform/paths.h"
#include "render/video_outputs.h"

#include <filesystem>
#include <map>
#include <set>

namespace verso::cli {
namespace {

namespace fs = std::filesystem;
using platform::path_of;
using platform::text_of;

struct OutputFlag {
    std::string_view name;
    const std::string& path;
    std::string_view ending; ///< Of its files in a folder.
};

std::array<OutputFlag, 4> output_flags(const RenderFlags& flags) {
    return {{{"-o", flags.color_path, ".png"},
             {"--depth", flags.depth_path, ".depth.npy"},
             {"--ids", flags.ids_path, ".ids.npy"},
             {"--normals", flags.normals_path, ".normals.npy"}}};
}

bool is_folder(const std::string& path, const RenderFlags& flags) {
    std::error_code missing;
    return !path_of(path).has_filename() || fs::is_directory(path_of(path), missing) ||
           (flags.models.size() > 1 && !file_type_of(path) && !is_video(path));
}

Result<void> check_file(const OutputFlag& output, const RenderFlags& flags) {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    const bool color = output.name == "-o";
    if (flags.models.size() > 1)
        return fail(invalid, "{} {} is one file, for {} models; name a folder", output.name, output.path,
                    flags.models.size());
    if (color && is_video(output.path)) {
        if (flags.depth_path.empty() && flags.ids_path.empty() && flags.normals_path.empty()) return {};
        return fail(invalid, "--depth, --ids and --normals go with pictures, not with video; try -o f%04d.png");
    }
    const std::optional<FileType> type = file_type_of(output.path);
    if (!type || (type == FileType::npy) == color)
        return fail(invalid, "{} {} must end in / for a folder, or in {}", output.name, output.path,
                    color
                        ? ".png, .jpg, .exr, .mp4, .webm, .gif or .y4m; for other video, use -o - | ffmpeg -i - out.mov"
                        : ".npy");
    if (flags.end_frame() - flags.first_frame() > 1 && !NumberedPath::parse(output.path).numbered())
        return fail(invalid, "{} {} is one file, for many frames; put %04d in its name{}", output.name, output.path,
                    color ? ", or end it in .mp4" : "");
    return {};
}

/// Each model's file name without its extension. Where those clash, its folder's name goes before, and if need be a
/// count after.
std::vector<std::string> distinct_stems(const std::vector<std::string>& models) {
    std::map<fs::path, size_t> uses;
    for (const std::string& model : models) ++uses[path_of(model).stem()];

    std::vector<std::string> stems;
    std::set<std::string> taken;
    std::map<std::string, size_t> counts;
    for (const std::string& model : models) {
        const fs::path path = path_of(model);
        const std::string folder = text_of(path.lexically_normal().parent_path().filename());
        const bool prefixed = uses[path.stem()] > 1 && !folder.empty() && folder != "..";
        const std::string wanted = (prefixed ? folder + "-" : "") + text_of(path.stem());
        std::string stem = wanted;
        while (!taken.insert(stem).second) stem = fmt::format("{}-{}", wanted, ++counts[wanted] + 1);
        stems.push_back(stem);
    }
    return stems;
}

} // namespace

NumberedPath NumberedPath::parse(std::string_view pattern) {
    const size_t start = pattern.rfind('%');
    const size_t end = start == std::string_view::npos ? start : pattern.find_first_not_of("0123456789", start + 1);
    if (end == std::string_view::npos || pattern[end] != 'd' || end - start > 3) return {std::string(pattern), {}, ""};
    const auto digits = uint32_t(std::stoul("0" + std::string(pattern.substr(start + 1, end - start - 1))));
    return {std::string(pattern.substr(0, start)), digits, std::string(pattern.substr(end + 1))};
}

std::string NumberedPath::at(uint32_t frame) const {
    return digits_ ? fmt::format("{}{:0{}}{}", before_, frame, *digits_, after_) : before_ + after_;
}

Result<void> check_outputs(const RenderFlags& flags) {
    std::set<fs::path> files;
    bool any = false;
    for (const OutputFlag& output : output_flags(flags)) {
        any = any || !output.path.empty();
        if (output.path.empty() || is_folder(output.path, flags)) continue;
        VERSO_TRY(check_file(output, flags));
        if (!files.insert(path_of(output.path).lexically_normal()).second)
            return fail(ErrorCode::invalid_argument, "two outputs go to {}; give each its own file", output.path);
    }
    if (!any) return fail(ErrorCode::invalid_argument, "say where the picture goes, as in -o out.png");
    return {};
}

Result<std::vector<OutputPaths>> prepare_outputs(const RenderFlags& flags) {
    const std::vector<std::string> stems = distinct_stems(flags.models);
    std::vector<OutputPaths> paths(stems.size());
    const std::array outputs = output_flags(flags);
    for (size_t kind = 0; kind < outputs.size(); ++kind) {
        const auto& [name, path, ending] = outputs[kind];
        if (path.empty()) continue;
        std::error_code error;
        if (!is_folder(path, flags)) {
            paths[0][kind] = NumberedPath::parse(path);
            const fs::path folder = path_of(paths[0][kind].at(flags.first_frame())).parent_path();
            if (folder.empty() || fs::is_directory(folder, error)) continue;
            return fail(ErrorCode::io_error, "{} {}: there is no folder {}; make it first", name, path,
                        text_of(folder));
        }
        fs::create_directories(path_of(path), error);
        if (error) return fail(ErrorCode::io_error, "the folder {} cannot be made: {}", path, error.message());
        const bool sequence = flags.frames > 1;
        for (size_t model = 0; model < stems.size(); ++model)
            paths[model][kind] = {text_of(path_of(path) / path_of(stems[model])) + (sequence ? "_" : ""),
                                  sequence ? std::optional(4u) : std::nullopt, std::string(ending)};
    }
    return paths;
}

} // namespace verso::cli
