#include "render/paths.h"

#include <verso/image/encode.h>

#include "base/fail.h"
#include "platform/paths.h"
#include "render/video_outputs.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace verso::cli {
namespace {

namespace fs = std::filesystem;
using platform::path_of;
using platform::text_of;

using scene::Output;

struct OutputFlag {
    std::string name, path;
    std::string ending;           ///< Of its files in a folder.
    std::optional<Output> output; ///< Absent for cameras.

    bool is_color() const { return output == Output::color; }
    bool is_cameras() const { return !output; }
};

/// Those that were given.
std::vector<OutputFlag> output_flags(const RenderFlags& flags) {
    std::vector<OutputFlag> given;
    for (size_t index = 0; index < scene::output_count; ++index) {
        const auto output = Output(index);
        const std::string ending = output == Output::color ? ".png"
                                                           : fmt::format(".{}.{}", scene::all_outputs[index].name,
                                                                         output == Output::albedo ? "png" : "npy");
        given.push_back({flag_of(output), flags.output_paths[index], ending, output});
    }
    given.push_back({"--cameras-out", flags.cameras_path, ".transforms.json", {}});
    std::erase_if(given, [](const OutputFlag& each) { return each.path.empty(); });
    return given;
}

constexpr std::string_view name_mark = "{name}";
bool has_name_mark(std::string_view path) { return path.find(name_mark) != std::string_view::npos; }

std::string with_name(std::string path, std::string_view name) {
    for (size_t at = path.find(name_mark); at != std::string::npos; at = path.find(name_mark, at + name.size()))
        path.replace(at, name_mark.size(), name);
    return path;
}

bool is_folder(const std::string& path, const RenderFlags& flags) {
    std::error_code missing;
    return !path_of(path).has_filename() || fs::is_directory(path_of(path), missing) ||
           (flags.models.size() > 1 && !file_type_of(path) && !is_video(path) && !path.ends_with(".json") &&
            !has_name_mark(path));
}

Result<void> check_file(const OutputFlag& output, const RenderFlags& flags) {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    if (flags.models.size() > 1 && !has_name_mark(output.path))
        return fail(invalid, "{} {} is one file, for {} models; name a folder, or put {} in its name", output.name,
                    output.path, flags.models.size(), name_mark);
    if (output.is_cameras()) {
        if (output.path.ends_with(".json")) return {};
        return fail(invalid, "{} {} must end in / for a folder, or in .json", output.name, output.path);
    }
    if (output.is_color() && is_video(output.path)) {
        const std::vector<OutputFlag> all = output_flags(flags);
        if (all.size() == 1) return {};
        return fail(invalid, "{} goes with pictures, not with video; try -o f%04d.png", all[1].name);
    }
    const std::optional<FileType> type = file_type_of(output.path);
    const bool is_albedo = output.output == Output::albedo;
    if (!type || ((type == FileType::npy) == output.is_color() && !(is_albedo && type == FileType::png)))
        return fail(
            invalid, "{} {} must end in / for a folder, or in {}", output.name, output.path,
            output.is_color()
                ? ".png, .jpg, .webp, .exr, .mp4, .webm, .gif or .y4m; for other video, use -o - | ffmpeg -i - out.mov"
            : is_albedo ? ".png or .npy"
                        : ".npy");
    VERSO_TRY_ASSIGN(const FrameRange range, flags.range_within(flags.frame_count()));
    if (range.count() > 1 && !NumberedPath::parse(output.path).numbered())
        return fail(invalid, "{} {} is one file, for many frames; put %04d in its name{}", output.name, output.path,
                    output.is_color() ? ", or end it in .mp4" : "");
    return {};
}

Result<void> make_folder(const fs::path& folder) {
    std::error_code error;
    if (!folder.empty()) fs::create_directories(folder, error);
    if (error) return fail(ErrorCode::io_error, "the folder {} cannot be made: {}", text_of(folder), error.message());
    return {};
}

Result<NumberedPath> prepare_output(const OutputFlag& output, const std::string& stem, const RenderFlags& flags) {
    if (is_folder(output.path, flags)) {
        const fs::path folder = path_of(with_name(output.path, stem));
        VERSO_TRY(make_folder(folder));
        const bool sequence = flags.frame_count() > 1 && !output.is_cameras();
        return NumberedPath(text_of(folder / path_of(stem)) + (sequence ? "_" : ""),
                            sequence ? std::optional(4u) : std::nullopt, output.ending);
    }
    const bool is_one_file = output.is_cameras() || is_video(output.path);
    NumberedPath path =
        (is_one_file ? NumberedPath(output.path, {}, "") : NumberedPath::parse(output.path)).named(stem);
    const fs::path folder = path_of(path.at(flags.frame_range ? flags.frame_range->first : 0)).parent_path();
    if (has_name_mark(output.path)) VERSO_TRY(make_folder(folder));
    if (std::error_code missing; folder.empty() || fs::is_directory(folder, missing)) return path;
    return fail(ErrorCode::io_error, "{} {}: there is no folder {}; make it first", output.name, output.path,
                text_of(folder));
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
        std::string wanted = (prefixed ? folder + "-" : "") + text_of(path.stem());
        // A name such as ".." would lead {name}/ out of its folder.
        if (wanted.find_first_not_of('.') == std::string::npos) wanted.insert(0, "_");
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

NumberedPath NumberedPath::named(std::string_view name) const {
    return {with_name(before_, name), digits_, with_name(after_, name)};
}

std::string NumberedPath::at(uint32_t frame) const {
    return digits_ ? fmt::format("{}{:0{}}{}", before_, frame, *digits_, after_) : before_ + after_;
}

Result<void> check_outputs(const RenderFlags& flags) {
    std::set<fs::path> files;
    bool any = false;
    for (const OutputFlag& output : output_flags(flags)) {
        any = any || !output.is_cameras();
        if (is_folder(output.path, flags)) continue;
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
    for (const OutputFlag& output : output_flags(flags)) {
        for (size_t model = 0; model < stems.size(); ++model) {
            NumberedPath& path = output.output ? paths[model].pictures[size_t(*output.output)] : paths[model].cameras;
            VERSO_TRY_ASSIGN(path, prepare_output(output, stems[model], flags));
        }
    }
    return paths;
}

} // namespace verso::cli
