#include <verso/image/decode.h>
#include <verso/image/encode.h>
#include <verso/image/file.h>

#include "image/scratch_folder.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

namespace verso {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

std::string text_in(const std::string& path) {
    const std::vector<std::byte> bytes = read_file(path).value();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class Files : public testing::Test {
protected:
    void SetUp() override { write_file(path, bytes_of("old"s)).value(); }
    void expect_untouched() {
        EXPECT_EQ(text_in(path), "old");
        EXPECT_EQ(folder.entries(), 1);
    }

    ScratchFolder folder;
    std::string path = folder / "out.png";
};

TEST_F(Files, AppearOnlyOnCommit) {
    OutputFile file = OutputFile::create(path).value();
    file.write(bytes_of("new"s)).value();
    expect_untouched();
    file.commit().value();
    EXPECT_EQ(text_in(path), "new");
    EXPECT_EQ(folder.entries(), 1);
}

TEST_F(Files, AKilledWriterLeavesNothing) {
    const auto write_and_die = [&] {
        OutputFile file = OutputFile::create(path).value();
        file.write(bytes_of("half"s)).value();
        std::raise(SIGKILL);
    };
    EXPECT_EXIT(write_and_die(), testing::KilledBySignal(SIGKILL), "");
    expect_untouched();
}

TEST_F(Files, RunningOutOfRoomLeavesTheOldFile) {
    const auto write_too_much = [&] {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit room{100, 100};
        setrlimit(RLIMIT_FSIZE, &room);
        OutputFile file = OutputFile::create(path).value();
        const bool refused = !file.write(std::vector<std::byte>(1000)) && !file.commit();
        std::_Exit(refused ? 0 : 1);
    };
    EXPECT_EXIT(write_too_much(), testing::ExitedWithCode(0), "");
    expect_untouched();
}

TEST_F(Files, ReplacingKeepsLinksAndPermissions) {
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink("out.png", folder / "link.png");
    write_file(folder / "link.png", bytes_of("new"s)).value();
    EXPECT_TRUE(fs::is_symlink(folder / "link.png"));
    EXPECT_EQ(text_in(path), "new");
    EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Files, ErrorsNameThePath) {
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    const uint32_t pixel = 0;
    for (const Error& error : {read_file(folder / "absent").error(), read_file(folder.path()).error(),
                               read_file(folder / "pipe").error(), read_file(path, 2).error(), load_image(path).error(),
                               write_file(folder / "no/such", {}).error(), write_file(folder.path(), {}).error(),
                               save_image(folder / "a.gif", {{1, 1}, Format::rgba8, bytes_of(pixel)}).error()})
        EXPECT_TRUE(error.message.starts_with(folder.path())) << error.message;
}

TEST_F(Files, ContentDecidesTheTypeAndTheExtensionMayShout) {
    const uint32_t pixel = 0xff102030;
    save_image(folder / "A.PNG", {{1, 1}, Format::rgba8, bytes_of(pixel)}).value();
    fs::rename(folder / "A.PNG", folder / "a.jpg");
    const Image image = load_image(folder / "a.jpg", {.srgb = true}).value();
    EXPECT_TRUE(std::ranges::equal(image.bytes, bytes_of(pixel)));
    EXPECT_EQ(image.format, Format::rgba8_srgb);
}

} // namespace
} // namespace verso
