#include "render/video_outputs.h"

#include <verso/base/output_file.h>

#include "base/file_error.h"
#include "platform/paths.h"
#include "platform/process.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace verso::cli {
namespace {

std::string extension_of(std::string_view path) {
    std::string extension = platform::text_of(platform::path_of(path).extension());
    for (char& letter : extension) letter = char(std::tolower(uint8_t(letter)));
    return extension;
}

class StandardOutput final : public VideoOutput {
public:
    Result<void> write(Bytes bytes) override {
        const std::error_code error = platform::write_standard_output(bytes);
        if (!error) return {};
        return fail(ErrorCode::io_error, "the video cannot be written to standard output: {}", error.message());
    }
    Result<void> finish() override { return {}; }
};

class FileOutput final : public VideoOutput {
public:
    explicit FileOutput(OutputFile file) : file_(std::move(file)) {}

    Result<void> write(Bytes bytes) override { return file_.write(bytes); }
    Result<void> finish() override { return file_.commit(); }

private:
    OutputFile file_;
};

/// ffmpeg's options for a kind of file. Its own default picks the encoder, since builds differ in which they have.
std::vector<std::string> encoding_options(const std::string& extension, Size size, double fps) {
    if (extension == ".webm") return {"-f", "webm", "-crf", "24", "-b:v", "0"};
    if (extension == ".gif") {
        // Without a palette made for it, a GIF gets a fixed one of 256 colors. One for each frame needs no second pass.
        // Players slow down a GIF whose frames last less than a fiftieth of a second.
        return {"-f", "gif", "-vf",
                fmt::format("{}scale=flags=accurate_rnd+full_chroma_int,format=bgra,split[a][b];"
                            "[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1",
                            fps > 50 ? "fps=50:eof_action=pass," : "")};
    }
    std::vector<std::string> options{"-f", "mp4", "-movflags", "+faststart"};
    // H.264 has no odd side in 4:2:0, and many players have nothing else. So the last row or column is repeated.
    if (size.width % 2 != 0 || size.height % 2 != 0)
        options.insert(options.end(),
                       {"-vf", fmt::format("format=yuv444p,pad={}:{},fillborders=right={}:bottom={},format=yuv420p",
                                           size.width + size.width % 2, size.height + size.height % 2, size.width % 2,
                                           size.height % 2)});
    return options;
}

/// ffmpeg never sees the user's path: it writes a pending file, which takes that path if it succeeds.
class EncodedOutput final : public VideoOutput {
public:
    explicit EncodedOutput(std::string path) : path_(std::move(path)) {}

    Result<void> start(Size size, double fps) {
        VERSO_TRY(check_file_call(file_.open(path_), "write", path_));
        std::vector<std::string> words{"ffmpeg", "-v", "error", "-xerror", "-y", "-f", "matroska", "-i", "pipe:0"};
        std::ranges::move(encoding_options(extension_of(path_), size, fps), std::back_inserter(words));
        words.push_back("file:" + file_.path_for_others());
        const std::error_code error = ffmpeg_.start(std::move(words));
        if (!error) return {};
        return fail(ErrorCode::io_error, "{} needs ffmpeg, which {}; install it, or write a .y4m file", path_,
                    error == std::errc::no_such_file_or_directory ? "is not on the PATH"
                                                                  : "cannot be run: " + error.message());
    }

    Result<void> write(Bytes bytes) override {
        return ffmpeg_.write(bytes) ? failure(ffmpeg_.finish()) : Result<void>();
    }

    Result<void> finish() override {
        const int status = ffmpeg_.finish();
        std::error_code irregular;
        if (status != 0 || std::filesystem::file_size(platform::path_of(file_.path_for_others()), irregular) == 0)
            return failure(status);
        return check_file_call(file_.commit(), "write", path_);
    }

private:
    Error failure(int status) const {
        return fail(ErrorCode::io_error, "{}: ffmpeg did not finish it, and ended with status {}; see what it printed",
                    path_, status);
    }

    std::string path_;
    platform::PendingFile file_;
    platform::ChildProcess ffmpeg_; ///< Last, so that it ends before its file goes.
};

} // namespace

bool is_y4m(std::string_view path) { return extension_of(path) == ".y4m"; }

bool is_video(std::string_view path) {
    const std::string extension = extension_of(path);
    return path == "-" || extension == ".y4m" || extension == ".mp4" || extension == ".webm" || extension == ".gif";
}

Result<std::unique_ptr<VideoOutput>> open_video_output(const std::string& path, Size size, double fps) {
    if (path == "-") {
        if (!platform::is_terminal(stdout)) return std::make_unique<StandardOutput>();
        return fail(ErrorCode::invalid_argument, "video would go to the terminal; pipe it, or use -o out.mp4");
    }
    if (is_y4m(path)) {
        VERSO_TRY_ASSIGN(OutputFile file, OutputFile::create(path));
        return std::make_unique<FileOutput>(std::move(file));
    }
    auto output = std::make_unique<EncodedOutput>(path);
    VERSO_TRY(output->start(size, fps));
    return output;
}

} // namespace verso::cli
