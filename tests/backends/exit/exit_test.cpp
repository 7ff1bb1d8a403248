// A process ends normally wherever it keeps its device, and whatever that is doing. Each case is a process of its own.
#include "exit_shaders.h"

#include <verso/verso.h>

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <thread>

#ifdef __SANITIZE_ADDRESS__
static bool is_forks_child = false;
/// A fork's child lacks the threads that hold some of its memory, which would therefore seem to have leaked.
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return is_forks_child; }
#endif

namespace verso {
namespace {

using namespace std::chrono_literals;

/// A device, with one of most things that it makes.
struct Painter {
    explicit Painter(Backend backend) : device(open_device({.backend = backend}).value()) {}

    /// Leaves the work in flight.
    void paint() {
        const Pipeline pipeline = device
                                      .create_pipeline({.vertex = exit_shaders().shader("cover.vert").value(),
                                                        .fragment = exit_shaders().shader("slow.frag").value(),
                                                        .specialization = {{0, ++rounds}}})
                                      .value();
        device.write_buffer(buffer, 0, bytes_of(rounds)).value();
        RenderPass pass = device.begin_pass({.color = {{.texture = target, .clear = Color{}}}});
        pass.draw({.pipeline = pipeline, .mesh = {.count = 3}});
        device.submit(std::move(pass)).value();
        ticket = device.readback(target).value();
        device.flush();
    }

    [[noreturn]] void paint_for_good(std::promise<void>* started = nullptr) {
        for (;;) {
            paint();
            if (started) std::exchange(started, nullptr)->set_value();
            ticket.wait();
            ticket.bytes().value();
        }
    }

    Device device;
    Texture target = device.create_texture({.size = {256, 256}, .usage = Usage::target}).value();
    Buffer buffer = device.create_buffer({.size = 4}).value();
    Readback ticket;
    int32_t rounds = 0;
};

std::optional<Painter> global;
Painter* volatile leaked = nullptr;

/// Runs after the driver's own exit handlers, and before `global` is destroyed.
struct Last {
    ~Last() {
        if (action) action();
    }
    void (*action)() = nullptr;
} last;

/// Made before Verso's own thread-local objects, so it takes its time between them and the first exit handler.
thread_local struct Straggler {
    ~Straggler() { std::this_thread::sleep_for(delay); }
    std::chrono::milliseconds delay{};
} straggler;
Straggler* const main_threads_straggler = &straggler;

void require(bool condition) {
    if (!condition) std::_Exit(1);
}

/// Verso gives up on a driver after ten seconds, which would let a deadlock pass for a normal end.
[[noreturn]] void exit_without_giving_up() {
    alarm(10);
    std::exit(0);
}

class Exit : public testing::TestWithParam<Backend> {
protected:
    static void expect_normal_end(void (*program)(Backend)) {
        GTEST_FLAG_SET(death_test_style, "threadsafe"); // A fresh process, in which no driver has been loaded.
        EXPECT_EXIT((program(GetParam()), exit_without_giving_up()), testing::ExitedWithCode(0), "");
    }
};

TEST_P(Exit, WithAGlobalDevice) {
    expect_normal_end([](Backend backend) { global.emplace(backend).paint(); });
}

TEST_P(Exit, WithAFunctionsStaticDevice) {
    expect_normal_end([](Backend backend) {
        static Painter painter(backend);
        painter.paint();
    });
}

TEST_P(Exit, WithThreadLocalDevices) {
    expect_normal_end([](Backend backend) {
        const auto paint = [backend] {
            thread_local std::optional<Painter> painter; // Made before the driver's own, and so destroyed after them.
            painter.emplace(backend).paint();
        };
        std::thread(paint).join();
        paint();
    });
}

TEST_P(Exit, WithALeakedDevice) {
    expect_normal_end([](Backend backend) {
        leaked = new Painter(backend);
        leaked->paint();
    });
}

TEST_P(Exit, WithGlobalsThatOutliveTheirDevice) {
    expect_normal_end([](Backend backend) {
        static Texture texture;
        static Readback ticket;
        Painter painter(backend);
        painter.paint();
        texture = std::move(painter.target);
        ticket = std::move(painter.ticket);
    });
}

TEST_P(Exit, FromAThreadThatNeverUsedTheDevice) {
    expect_normal_end([](Backend backend) {
        static std::promise<void> started;
        std::thread([] {
            started.get_future().wait();
            std::this_thread::sleep_for(1ms * (getpid() % 40));
            std::exit(0);
        }).detach();
        Painter(backend).paint_for_good(&started);
    });
}

TEST_P(Exit, WhileAnotherThreadDraws) {
    expect_normal_end([](Backend backend) {
        static std::promise<void> started;
        std::thread([backend] { Painter(backend).paint_for_good(&started); }).detach();
        started.get_future().wait();
        std::this_thread::sleep_for(1ms * (getpid() % 40));
    });
}

TEST_P(Exit, WhileAnotherThreadOpensDevices) {
    // The process may end just before a closing device joins its finished threads, which is no leak.
    setenv("TSAN_OPTIONS", "report_thread_leaks=0", 1);
    expect_normal_end([](Backend backend) {
        std::thread([backend] {
            for (;;) Painter(backend).paint();
        }).detach();
        std::this_thread::sleep_for(1ms * (getpid() % 200));
    });
    unsetenv("TSAN_OPTIONS");
}

/// The first opening also draws. The delays are close enough together for one of them to fall on that.
TEST_P(Exit, WhileAnotherThreadOpensTheFirstDevice) {
    static std::chrono::microseconds delay;
    for (delay = 10ms; delay < 80ms; delay = delay * 13 / 10)
        expect_normal_end([](Backend backend) {
            std::thread([backend] { Painter(backend).paint_for_good(); }).detach();
            std::this_thread::sleep_for(delay);
            main_threads_straggler->delay = 10ms;
        });
}

TEST_P(Exit, LeavesSubmittedReadsTheirBytes) {
    expect_normal_end([](Backend backend) {
        global.emplace(backend).paint();
        last.action = [] { require(global->ticket.wait() && global->ticket.bytes().value()[0] == std::byte{255}); };
    });
}

TEST_P(Exit, LeavesReadsTheirBytesWhenTwoThreadsHaveFlushed) {
    expect_normal_end([](Backend backend) {
        global.emplace(backend).paint();
        std::thread([] { global->paint(); }).join();
        global->paint();
        last.action = [] { require(global->ticket.wait() && global->ticket.bytes().value()[0] == std::byte{255}); };
    });
}

TEST_P(Exit, EndsLaterReadsWithTheirBytesOrAReason) {
    expect_normal_end([](Backend backend) {
        global.emplace(backend);
        last.action = [] {
            global->paint();
            global->ticket.wait();
            const Result<Bytes> bytes = global->ticket.bytes();
            require(bytes ? (*bytes)[0] == std::byte{255} : bytes.error().message.find("exiting") != std::string::npos);
        };
    });
}

TEST_P(Exit, OfAForksChildWaitsForNoWork) {
#ifdef __SANITIZE_THREAD__
    GTEST_SKIP() << "Mesa's exit handler joins threads that the child lacks, for which the sanitizer waits for good.";
#endif
    expect_normal_end([](Backend backend) {
        leaked = new Painter(backend);
        leaked->paint();
        leaked->ticket.wait();
#ifdef __SANITIZE_ADDRESS__
        // A child would inherit the sanitizer's allocator locked, if another thread were still tidying up.
        usleep(500'000);
#endif
        const pid_t child = fork();
#ifdef __SANITIZE_ADDRESS__
        is_forks_child = child == 0;
#endif
        if (child == 0) std::exit(0);
        int status = 0;
        require(waitpid(child, &status, 0) == child && status == 0);
    });
}

INSTANTIATE_TEST_SUITE_P(Each, Exit, testing::Values(Backend::soft, Backend::vulkan, Backend::gles, Backend::webgpu),
                         [](const auto& backend) { return std::string(name_of(backend.param)); });

} // namespace
} // namespace verso
