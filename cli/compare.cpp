#include <verso/image/decode.h>
#include <verso/image/encode.h>
#include <verso/kit/compare.h>

#include "base/fail.h"
#include "command.h"
#include "platform/paths.h"

#include <cmath>
#include <filesystem>

namespace verso::cli {
namespace {

std::string to_json(const Comparison& result) {
    return fmt::format(R"({{"matches": {}, "pixels": {}, "different": {}, "unexplained": {}, "largest_cluster": {}, )"
                       R"("max_difference": {}, "psnr": {}}})",
                       result.matches, result.pixels, result.different, result.unexplained, result.largest_cluster,
                       result.max_difference, std::isfinite(result.psnr) ? fmt::format("{:.2f}", result.psnr) : "null");
}

class CompareFiles : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.positional("A", paths_[0], "A picture");
        arguments.positional("B", paths_[1], "The picture to compare it with");
        arguments.choice("--tolerance", tolerance_, {{"exact", Tolerance::exact}, {"gpu", Tolerance::gpu}},
                         "gpu lets rounding and edge coverage differ [gpu]");
        arguments.text("--diff", "FILE", diff_path_,
                       "Saves a picture with unexplained pixels in red and other differences in blue");
        arguments.flag("--json", json_, "Prints JSON");
        arguments.footer("The exit status is 0 if they match, and 1 if they differ or cannot be read.");
    }

    Result<void> check() const override {
        if (diff_path_.empty()) return {};
        if (!file_type_of(diff_path_))
            return fail(ErrorCode::invalid_argument, "--diff {}: end the name in .png", diff_path_);
        std::error_code absent;
        for (const std::string& path : paths_)
            if (std::filesystem::equivalent(platform::path_of(path), platform::path_of(diff_path_), absent))
                return fail(ErrorCode::invalid_argument,
                            "--diff {} would overwrite a picture being compared: name another file", diff_path_);
        return {};
    }

    Result<Exit> run() override {
        VERSO_TRY_ASSIGN(const Image a, load(paths_[0]));
        VERSO_TRY_ASSIGN(const Image b, load(paths_[1]));
        if (is_float(a) != is_float(b))
            return fail(ErrorCode::invalid_argument, "{} is {} and {} is {}: compare pictures of one kind", paths_[0],
                        name_of(a.format), paths_[1], name_of(b.format));
        VERSO_TRY_ASSIGN(const Comparison result, compare_images(a, b, tolerance_, Alpha::straight));
        fmt::print("{}\n", json_ ? to_json(result) : result.summary());
        if (!diff_path_.empty()) {
            VERSO_TRY_ASSIGN(const Image diff, diff_image(a, b, tolerance_, Alpha::straight));
            VERSO_TRY(save_image(diff_path_, diff));
        }
        return result.matches ? Exit::success : Exit::failure;
    }

private:
    static bool is_float(const Image& image) { return info_of(image.format).encoding == Encoding::floating; }

    Result<Image> load(const std::string& path) const {
        VERSO_TRY_ASSIGN(Image image, load_image(path, {.deep = DeepSamples::integers}));
        // Clamping them would call any two highlights the same.
        if (is_float(image) && tolerance_ == Tolerance::gpu)
            return fail(ErrorCode::invalid_argument,
                        "{} holds floats, and the GPU tolerance is for 8 bits: add --tolerance exact, or compare "
                        "tone-mapped pictures",
                        path);
        return image;
    }

    std::array<std::string, 2> paths_;
    std::string diff_path_;
    Tolerance tolerance_ = Tolerance::gpu;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<CompareFiles>(); }

} // namespace verso::cli
