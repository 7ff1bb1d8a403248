#include "render/flags.h"

#include "base/fail.h"
#include "models.h"
#include "render/video_outputs.h"

namespace verso::cli {
namespace {

using scene::Background;
using scene::Output;
using scene::Tonemap;

constexpr uint32_t most_cameras = 1'000'000;

bool parse_background(std::string_view text, scene::View& view) {
    if (text == "transparent" || text == "sky") {
        view.background = text == "sky" ? Background::sky : Background::transparent;
        return true;
    }
    view.background = Background::color;
    return parse_color(text, view.background_color);
}

void declare_files(RenderFlags& flags, Arguments& arguments) {
    arguments.positional("MODEL", flags.models, "glTF, GLB, OBJ, PLY or STL files, or `sample` for the built-in one");
    arguments.text("-o,--output", "OUT", flags.output_paths.front(),
                   "A .png, .jpg, .webp or .exr file; a numbered one, as in f%04d.png; .mp4, .webm, .gif, .y4m or - "
                   "(Matroska) for video; or a folder. {name} in any output stands for each model's");
    const auto label = [&](Output output, const char* form, const std::string& what) {
        arguments.text(flag_of(output), form, flags.output_paths[size_t(output)], "Also writes " + what);
    };
    label(Output::depth, "F.npy", "float32 distance along the view axis");
    label(Output::ids, "F.npy", "uint32 node index + 1");
    label(Output::normals, "F.npy", "float32 world normals");
    label(Output::albedo, "F.png", "the base color with no light, as .png or .npy");
    label(Output::uvs, "F.npy", "float32 texture coordinates");
    label(Output::triangle_ids, "F.npy", "uint32 number of the triangle in its file or mesh + 1");
    label(Output::instance_ids, "F.npy", "uint32 ids that tell a node's instances apart");
    arguments.text("--cameras-out", "F.json", flags.cameras_path,
                   "Also writes poses and intrinsics, as nerfstudio's transforms.json");
    declare_loading(arguments, flags.loading);
}

void declare_picture(RenderFlags& flags, Arguments& arguments) {
    scene::View& view = flags.view;
    arguments.option("--size", "WxH", "In pixels, as in 640x480 [1024x1024]", [&](std::string_view text) {
        std::array<uint32_t, 2> sides{};
        const bool parsed = parse_list(text, "xX", sides);
        view.size = {sides[0], sides[1]};
        return parsed && sides[0] != 0 && sides[1] != 0;
    });
    arguments.choice<uint32_t>("--samples", flags.samples, {{"1", 1}, {"4", 4}}, "For antialiasing [4]");
    flags.light.declare(arguments);
    arguments.option(
        "--background", "transparent|sky|#rrggbb",
        "Quote a color for the shell, as in '#203040' [transparent; in JPEG and video black, or white with --shadow]",
        [&](std::string_view text) { return parse_background(text, view); });
    arguments.option("--exposure", "STOPS|auto", "From -64 to 64 [0]", [&](std::string_view text) {
        flags.auto_exposure = text == "auto";
        return flags.auto_exposure || parse_within(text, view.exposure, -64, 64);
    });
    arguments.choice("--tonemap", view.tonemap,
                     {{"neutral", Tonemap::neutral}, {"aces", Tonemap::aces}, {"none", Tonemap::none}},
                     "EXR files are never tone mapped [neutral]");
}

void declare_camera(RenderFlags& flags, Arguments& arguments) {
    arguments.option("--azimuth", "DEGREES", "Where the camera stands around the model: 0 is in front, 90 on +X [24]",
                     [&](std::string_view text) { return parse_within(text, flags.azimuth.emplace(), -1e6, 1e6); });
    arguments.option("--elevation", "DEGREES", "From -90, below it, to 90 [18]. With --views, the lowest [-90]",
                     [&](std::string_view text) { return parse_within(text, flags.elevation.emplace(), -90, 90); });
    arguments.option("--views", "N", "From 1 to 1000000 cameras, spread over a sphere around the model",
                     [&](std::string_view text) { return parse_within(text, flags.views.emplace(), 1, most_cameras); });
    arguments.option("--eye", "X,Y,Z", "Where the camera stands; +Y is up [wherever it frames the model]",
                     [&](std::string_view text) { return parse_point(text, flags.eye); });
    arguments.option("--target", "X,Y,Z", "What it looks at [the model's center]",
                     [&](std::string_view text) { return parse_point(text, flags.target); });
    arguments.option("--fov", "DEGREES", "Vertical, above 0 and below 180 [30]", [&](std::string_view text) {
        auto& lens = flags.lenses.emplace_back().emplace<scene::Perspective>();
        return parse_within(text, lens.fov_degrees, 1e-6, 180 - 1e-6);
    });
    arguments.option("--ortho", "HEIGHT|auto", "An orthographic view this many model units high, or fitted",
                     [&](std::string_view text) {
                         auto& lens = flags.lenses.emplace_back().emplace<scene::Orthographic>(scene::Orthographic{0});
                         return text == "auto" || parse_within(text, lens.height, 1e-30, 1e30);
                     });
    arguments.option("--intrinsics", "FX,FY,CX,CY",
                     "OpenCV's pinhole model, with FX and FY above 0 and pixel centers at integers",
                     [&](std::string_view text) {
                         std::array<double, 4> values{};
                         const bool parsed = parse_list(text, ",", values);
                         flags.lenses.emplace_back(scene::Intrinsics{values[0], values[1], values[2], values[3]});
                         return parsed && values[0] > 0 && values[1] > 0;
                     });
    arguments.text("--camera", "NAME|INDEX", flags.camera, "One of the model's own cameras");
}

void declare_motion(RenderFlags& flags, Arguments& arguments) {
    arguments.text("--animation", "NAME|INDEX", flags.animation, "Poses the model, and plays over --frames");
    arguments.option("--time", "SECONDS", "The moment of that animation, or of the first [at rest]",
                     [&](std::string_view text) { return parse_within(text, flags.time.emplace(), -1e9, 1e9); });
    arguments.option(
        "--frames", "N",
        "From 1 to 100000000: one turn around the model, or the animation if one is named [1, or all of it in a video]",
        [&](std::string_view text) { return parse_within(text, flags.frames.emplace(), 1, most_frames); });
    arguments.option("--fps", "N", "Frames a second, from 0.001 to 1000 [30]",
                     [&](std::string_view text) { return parse_within(text, flags.fps, 0.001, 1000); });
    arguments.option("--frame-range", "A:B", "Draws only frames A to B-1, counting from 0", [&](std::string_view text) {
        std::array<uint32_t, 2> ends{};
        const bool parsed = parse_list(text, ":", ends);
        flags.frame_range = {ends[0], ends[1]};
        return parsed;
    });
}

} // namespace

std::string flag_of(Output output) {
    if (output == Output::color) return "-o";
    std::string flag = std::string("--") + scene::all_outputs[size_t(output)].name;
    std::ranges::replace(flag, '_', '-');
    return flag;
}

void RenderFlags::declare(Arguments& arguments) {
    declare_files(*this, arguments);
    declare_picture(*this, arguments);
    declare_camera(*this, arguments);
    declare_motion(*this, arguments);
    arguments.option("--threads", "N", "From 1 to 1024 [the cores that this process may use]",
                     [&](std::string_view text) { return parse_within(text, device.threads, 1, 1024); });
    arguments.device(device);
    arguments.footer("Examples:\n"
                     "  verso render sample -o sample.png\n"
                     "  verso render models/*.glb -o thumbnails/ --size 256x256 --shadow\n"
                     "  verso render scan.ply --up z --views 100 -o set/ --cameras-out set/transforms.json\n"
                     "  verso render sample --frames 60 -o turn.mp4");
}

Result<void> RenderFlags::check() const {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    if (lenses.size() > 1) return fail(invalid, "give only one of --fov, --ortho and --intrinsics");
    if (!camera.empty() && (eye || target)) return fail(invalid, "give either --camera, or --eye and --target");
    if (eye && eye == target) return fail(invalid, "--eye and --target are the same point; move one");
    if ((azimuth || elevation || views) && (eye || !camera.empty()))
        return fail(invalid,
                    "--azimuth, --elevation and --views place the camera themselves; leave out --eye and --camera");
    if (views && (azimuth || frames)) return fail(invalid, "--views goes all around; leave out --azimuth and --frames");
    if (!cameras_path.empty() && !lenses.empty() && std::holds_alternative<scene::Orthographic>(lenses[0]))
        return fail(invalid, "--cameras-out holds pinhole cameras; leave out --ortho");
    if (!cameras_path.empty() && frame_count() > most_cameras)
        return fail(invalid, "--cameras-out holds up to {} cameras; ask for fewer frames", most_cameras);
    VERSO_TRY(range_within(plays_whole_animation() ? most_frames : frame_count()));
    return {};
}

bool RenderFlags::plays_whole_animation() const {
    return !animation.empty() && !frames && !views && is_video(color_path());
}

Result<FrameRange> RenderFlags::range_within(uint32_t count) const {
    const FrameRange range = frame_range.value_or(FrameRange{0, count});
    if (range.first < range.end && range.end <= count) return range;
    return fail(ErrorCode::invalid_argument,
                "--frame-range {}:{} must rise, and end at or before the count of frames, which is {}", range.first,
                range.end, count);
}

} // namespace verso::cli
