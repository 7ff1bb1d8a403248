#include "harness.h"

#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

/// In milliseconds. CPU time is summed over the process's threads.
struct Times {
    double wall = 0, cpu = 0;
    Times operator-(Times other) const { return {wall - other.wall, cpu - other.cpu}; }
};

double milliseconds_on(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

Times now() { return {milliseconds_on(CLOCK_MONOTONIC), milliseconds_on(CLOCK_PROCESS_CPUTIME_ID)}; }

struct Options {
    std::vector<std::string> scenes;
    std::string shader_dir, save_dir, count;
    double seconds = 1;
    bool read_back = true, once = false;
    std::optional<Times> started;
};

std::vector<Flag> flags_for(Options& options) {
    using Text = const std::string&;
    return {
        {"seconds", "S", "time each scene this long, and for at least 3 frames",
         [&](Text value) { options.seconds = std::stod(value); }},
        {"once", nullptr, "draw one frame with no warm-up, for its checksum", [&](Text) { options.once = true; }},
        {"save", "DIR", "write DIR/SCENE.ppm", [&](Text value) { options.save_dir = value; }},
        {"no-readback", nullptr, "wait for each frame, but do not read it", [&](Text) { options.read_back = false; }},
        {"shaders", "DIR", "take shaders from DIR", [&](Text value) { options.shader_dir = value; }},
        {"count", "all|passed", "print coverage and fragments per pixel, before or after the depth test",
         [&](Text value) {
             if (value != "all" && value != "passed") throw std::runtime_error("--count takes all or passed");
             options.count = value;
         }},
        {"started", "WALL,CPU", "the clocks before exec; first-frame passes this to itself",
         [&](Text value) { options.started = {std::stod(value), std::stod(value.substr(value.find(',') + 1))}; }},
    };
}

[[noreturn]] void exit_with_usage(const char* program, const std::vector<Flag>& flags, int status) {
    std::FILE* out = status == 0 ? stdout : stderr;
    std::fprintf(out, "Usage: %s [OPTION...] [SCENE...]\n", program);
    for (const Flag& flag : flags)
        std::fprintf(out, "  --%-12s %-11s %s\n", flag.name, flag.value ? flag.value : "", flag.help);
    std::exit(status);
}

Options parse(std::vector<char*> arguments, const Contestant& contestant) {
    Options options;
    std::vector<Flag> flags = flags_for(options);
    flags.insert(flags.end(), contestant.flags.begin(), contestant.flags.end());
    flags.push_back({"help", nullptr, "print this", [&](auto&) { exit_with_usage(arguments[0], flags, 0); }});

    std::vector<option> table(flags.size() + 1);
    std::ranges::transform(flags, table.begin(), [](const Flag& flag) {
        return option{flag.name, flag.value ? required_argument : no_argument};
    });
    int index = 0, outcome = 0;
    while ((outcome = getopt_long(int(arguments.size()), arguments.data(), "", table.data(), &index)) != -1) {
        if (outcome != 0) exit_with_usage(arguments[0], flags, 2);
        flags[index].set(optarg ? optarg : "");
    }

    options.scenes.assign(arguments.begin() + optind, arguments.end());
    if (options.scenes.empty())
        options.scenes = {"clear", "blit", "blit-tuned", "sprites", "sprites-tuned", "mesh",
                          "draws", "pbr",  "pbr-msaa",   "alu",     "post"};
    if (options.scenes.size() > 1 && std::ranges::count(options.scenes, "first-frame"))
        throw std::runtime_error("first-frame must be run alone");
    return options;
}

uint32_t fnv1a_of(const Picture& picture) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size_t(picture.width) * picture.height * 4; ++i)
        hash = (hash ^ picture.pixels[i]) * 16777619u;
    return hash;
}

void save_ppm(const Picture& picture, const std::filesystem::path& path) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream file(path, std::ios::binary);
    file << "P6\n" << picture.width << ' ' << picture.height << "\n255\n";
    for (size_t i = 0; i < size_t(picture.width) * picture.height; ++i)
        file.write(reinterpret_cast<const char*>(picture.pixels + i * 4), 3);
    if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}

void report(const std::string& name, const Renderer& renderer, const std::vector<Times>& frames,
            const Options& options) {
    std::vector<double> wall, cpu;
    for (Times times : frames) {
        wall.push_back(times.wall);
        cpu.push_back(times.cpu);
    }
    std::ranges::sort(wall);
    std::ranges::sort(cpu);
    const size_t middle = frames.size() / 2;
    std::printf("%s\t%.3f\t%.3f\t%08x\t%.3f\t%.3f\t%zu\t%s\n", name.c_str(), wall[middle], cpu[middle],
                fnv1a_of(renderer.picture()), wall[0], cpu[0], frames.size(), renderer.device().c_str());
    std::fflush(stdout);
    if (!options.save_dir.empty()) save_ppm(renderer.picture(), options.save_dir + "/" + name + ".ppm");
}

void time_frames(const std::string& name, Renderer& renderer, const Options& options) {
    for (int warm_up = 0; warm_up < 2 && !options.once; ++warm_up) renderer.frame(true);
    std::vector<Times> frames;
    const Times start = now();
    do {
        // Reading the CPU time takes a system call, which must stay outside the frame's wall time.
        const double cpu = milliseconds_on(CLOCK_PROCESS_CPUTIME_ID);
        const Times before{milliseconds_on(CLOCK_MONOTONIC), cpu};
        renderer.frame(options.read_back || options.once);
        frames.push_back(now() - before);
    } while (!options.once && (frames.size() < 3 || (now() - start).wall < options.seconds * 1e3));
    report(name, renderer, frames, options);
}

void time_scene(const std::string& name, const Options& options, const Contestant& contestant) {
    if (const auto own = contestant.make_own_scene ? contestant.make_own_scene(name) : nullptr)
        return time_frames(name, *own, options);
    const Scene scene = make_scene(name, 1920, 1080);
    time_frames(name, *contestant.make_renderer(scene, options.shader_dir), options);
}

void count_fragments(const std::string& name, const Options& options, const Contestant& contestant) {
    Scene scene = make_scene(name, 1920, 1080);
    Pass& pass = scene.passes.back();
    pass.fragment_shader = "count";
    pass.clear_color = {};
    pass.blend = true;
    pass.depth &= options.count == "passed";
    const auto renderer = contestant.make_renderer(scene, options.shader_dir);
    renderer->frame(true);

    const uint8_t* pixels = renderer->picture().pixels;
    const int pixel_count = scene.width * scene.height;
    double covered = 0, fragments = 0;
    for (int i = 0; i < pixel_count; ++i) {
        covered += pixels[i * 4] != 0;
        fragments += pixels[i * 4];
    }
    std::printf("%s\t%.3f\t%.3f\n", name.c_str(), covered / pixel_count, fragments / pixel_count);
}

/// Runs this program again with the time as an argument, so that exec and dynamic linking are counted.
[[noreturn]] void restart(std::vector<char*> arguments) {
    const Times times = now();
    std::string started = "--started=" + std::to_string(times.wall) + "," + std::to_string(times.cpu);
    arguments.insert(arguments.end(), {started.data(), nullptr});
    execv("/proc/self/exe", arguments.data());
    throw std::runtime_error("cannot restart");
}

void time_first_frame(const Options& options, const Contestant& contestant) {
    const Times before = now();
    const Scene scene = make_scene("pbr", 512, 512);
    const Times generating = now() - before; // The harness's work, not the renderer's.
    const auto renderer = contestant.make_renderer(scene, options.shader_dir);
    renderer->frame(true);
    report("first-frame", *renderer, {now() - *options.started - generating}, options);
}

} // namespace

int run(int argc, char** argv, const Contestant& contestant) try {
    const std::vector<char*> arguments(argv, argv + argc);
    const Options options = parse(arguments, contestant);
    for (const std::string& name : options.scenes) {
        if (name == "first-frame") {
            if (!options.started) restart(arguments);
            time_first_frame(options, contestant);
        } else if (options.count.empty()) {
            time_scene(name, options, contestant);
        } else {
            count_fragments(name, options, contestant);
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
}

std::string default_shader_dir() {
    return (std::filesystem::read_symlink("/proc/self/exe").parent_path() / "raster-shaders").string();
}

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

} // namespace bench
