// What is particular to Windows. Its header comes first, since ours must bear its macros.
#include <windows.h>

#include <verso/base/output_file.h>
#include <verso/verso.h>

#include "base/float_mode.h"
#include "open/coded_picture.h"
#include "platform/paths.h"
#include "platform/process.h"

#include <gtest/gtest.h>
#include <xmmintrin.h>

#include <cmath>
#include <fstream>
#include <thread>

namespace verso {
namespace {

namespace fs = std::filesystem;
using platform::text_of;

class Files : public testing::Test {
protected:
    Files() { fs::create_directories(folder); }
    ~Files() override { fs::remove_all(folder); }

    static std::string contents(const fs::path& path) {
        std::ifstream file(path, std::ios::binary);
        return {std::istreambuf_iterator<char>(file), {}};
    }
    size_t file_count() const { return size_t(std::distance(fs::directory_iterator(folder), {})); }

    const fs::path folder = fs::temp_directory_path() / (L"verso Größe " + std::to_wstring(GetCurrentProcessId()));
    const fs::path file = folder / L"模型 🎨.bin";
    const std::string binary{"a\nb\r\n\x1a\0c", 8};
};

TEST_F(Files, TakeNamesInAnyScriptAndKeepEveryByte) {
    write_file(text_of(folder) + "/模型 🎨.bin", bytes_of(binary)).value();
    EXPECT_EQ(contents(file), binary);

    platform::InputFile input;
    ASSERT_FALSE(input.open(text_of(file)));
    std::string read(100, '\0');
    std::span<std::byte> bytes = std::as_writable_bytes(std::span(read));
    ASSERT_FALSE(input.read(bytes));
    EXPECT_EQ(input.size(), binary.size());
    EXPECT_EQ(read.substr(0, bytes.size()), binary);
}

TEST_F(Files, AppearWholeOrNotAtAll) {
    write_file(text_of(file), bytes_of(binary)).value();
    for (const bool commits : {false, true}) {
        OutputFile output = OutputFile::create(text_of(file)).value();
        output.write(bytes_of(std::string("new"))).value();
        EXPECT_EQ(contents(file), binary);
        if (commits) output.commit().value();
    }
    EXPECT_EQ(contents(file), "new");
    EXPECT_EQ(file_count(), 1u);
}

TEST_F(Files, ThatCannotBeWrittenAreRefusedAndKept) {
    write_file(text_of(file), bytes_of(binary)).value();
    HANDLE unshared = CreateFileW(file.c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr);
    for (const fs::path& path : {file, folder, folder / "absent" / "a.bin"})
        EXPECT_FALSE(OutputFile::create(text_of(path))) << text_of(path);
    CloseHandle(unshared);
    EXPECT_EQ(contents(file), binary);
    EXPECT_EQ(file_count(), 1u);
}

TEST_F(Files, AreToldFromDevicesAndFolders) {
    EXPECT_TRUE(write_file("NUL", bytes_of(binary)));
    platform::InputFile device, directory, absent;
    ASSERT_FALSE(device.open("NUL") || directory.open(text_of(folder)));
    EXPECT_EQ(device.kind(), platform::InputFile::Kind::pipe_or_device);
    EXPECT_EQ(directory.kind(), platform::InputFile::Kind::folder);
    EXPECT_EQ(absent.open(text_of(file)), std::errc::no_such_file_or_directory);
}

TEST_F(Files, HaveOneRealPathInAnyCase) {
    write_file(text_of(folder / "Wood.png"), bytes_of(binary)).value();
    std::error_code error;
    EXPECT_EQ(platform::real_path(folder / "." / "WOOD.PNG", error), platform::real_path(folder, error) / "Wood.png");
    EXPECT_FALSE(error);
}

/// The child of the next test. It writes its arguments and then its input to the file that the first one names.
[[maybe_unused]] const bool echoes = [] {
    if (__argc < 3 || std::string_view(__argv[1]) != "--echo") return false;
    platform::prepare_program();
    std::string text;
    for (int index = 3; index < __argc; ++index) text += '[' + std::string(__argv[index]) + ']';
    std::array<char, 64> input{};
    for (DWORD count = 0; ReadFile(GetStdHandle(STD_INPUT_HANDLE), input.data(), input.size(), &count, nullptr);)
        text.append(input.data(), count);
    std::_Exit(write_file(__argv[2], bytes_of(text)) ? 7 : 1);
}();

TEST_F(Files, AChildGetsItsWordsAndItsInputAsTheyAre) {
    std::wstring program(MAX_PATH, L'\0');
    program.resize(GetModuleFileNameW(nullptr, program.data(), MAX_PATH));
    platform::ChildProcess child, absent;
    ASSERT_FALSE(child.start({text_of(program), "--echo", text_of(file), "a b", "", R"(\"c\\" d\)", "%PATH% & é"}));
    ASSERT_FALSE(child.write(bytes_of(binary)));
    EXPECT_EQ(child.finish(), 7);
    EXPECT_EQ(contents(file), R"([a b][][\"c\\" d\][%PATH% & é])" + binary);
    EXPECT_EQ(absent.start({"no-such-program"}), std::errc::no_such_file_or_directory);
}

TEST(Arithmetic, IgnoresTheCallersFlushingAndRounding) {
    const unsigned usual = _mm_getcsr(), callers = usual | _MM_FLUSH_ZERO_ON | _MM_ROUND_UP, flags = _MM_EXCEPT_MASK;
    _mm_setcsr(callers);
    unsigned inside = 0;
    {
        const DefaultFloatMode mode;
        inside = _mm_getcsr();
    }
    const unsigned after = _mm_getcsr();
    _mm_setcsr(usual);
    EXPECT_EQ(inside | flags, usual | flags);
    EXPECT_EQ(after | flags, callers | flags);
}

TEST(Arithmetic, RoundsToEvenWhateverTheCallerAskedOfTheCLibrary) {
    volatile float half = 0.5f, inside = 1;
    std::fesetround(FE_UPWARD);
    {
        const DefaultFloatMode mode;
        inside = std::nearbyint(half);
    }
    const int after = std::fegetround();
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(float(inside), 0);
    EXPECT_EQ(after, FE_UPWARD);
}

class Present : public testing::TestWithParam<Backend> {
protected:
    ~Present() override { DestroyWindow(window); }

    bool shows_now(Size size, uint8_t blue) const {
        for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE);) DispatchMessageW(&message);
        HDC screen = GetDC(nullptr);
        bool same = true;
        for (uint32_t y = 0; same && y < size.height; ++y)
            for (uint32_t x = 0; same && x < size.width; ++x)
                same = GetPixel(screen, corner + int(x), corner + int(y)) == RGB(x * 7, y * 9, blue);
        ReleaseDC(nullptr, screen);
        return same;
    }

    static constexpr int corner = 40;
    const WNDCLASSW kind{
        .lpfnWndProc = DefWindowProcW, .hInstance = GetModuleHandleW(nullptr), .lpszClassName = L"test"};
    const ATOM registered = RegisterClassW(&kind);
    HWND window = CreateWindowExW(WS_EX_TOPMOST, L"test", L"", WS_POPUP | WS_VISIBLE, corner, corner, 16, 16, nullptr,
                                  nullptr, kind.hInstance, nullptr);
    const NativeWindow native{.system = WindowSystem::win32, .win32_window = window};
};

TEST_P(Present, TheScreenShowsStoredBytesThroughResizesAndChangesOfFormat) {
    Device device = open_device({.backend = GetParam(), .window = native}).value();
    for (const bool vsync : {true, false}) {
        const Surface surface = device.create_surface({.window = native, .vsync = vsync}).value();
        Size size{20, 12};
        uint8_t blue = vsync ? 10 : 100;
        for (const Format format : {Format::rgba8, Format::bgra8_srgb}) {
            size = {size.width + 3, size.height + 1};
            SetWindowPos(window, nullptr, corner, corner, int(size.width), int(size.height), SWP_NOZORDER);
            const Texture picture = make_picture(device, size, format, ++blue);
            for (int frame = 0; frame < 500 && !shows_now(size, blue); ++frame) {
                device.present(surface, picture).value();
                std::this_thread::sleep_for(std::chrono::milliseconds(20));
            }
            ASSERT_TRUE(shows_now(size, blue)) << name_of(format);
        }
    }
}

TEST_P(Present, AWindowOfAnotherSystemIsRefused) {
    Device device = open_device({.backend = GetParam(), .window = native}).value();
    const NativeWindow other{.system = WindowSystem::x11, .display = window, .x11_window = 1};
    EXPECT_EQ(device.create_surface({.window = other}).error().code, ErrorCode::unavailable);
    EXPECT_FALSE(device.lost());
}

INSTANTIATE_TEST_SUITE_P(, Present, testing::Values(Backend::soft, Backend::vulkan),
                         [](const auto& backend) { return std::string(name_of(backend.param)); });

TEST(Libraries, ThatAreAbsentAreNamedAsWindowsNamesThem) {
    for (const auto& [backend, name] : {std::pair(Backend::gles, "libEGL.dll"), {Backend::webgpu, "wgpu_native.dll"}}) {
        const std::string message = open_device({.backend = backend}).error().message;
        EXPECT_NE(message.find(name), std::string::npos) << message;
    }
}

} // namespace
} // namespace verso
