#include "core/seam/process_exit.h"

#include "core/seam/exit_hook.h"
#include "platform/process.h"
#include "platform/waiting.h"
#include "seam_shaders.h"

#include <bit>
#include <map>
#include <mutex>

namespace verso::core {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A hung GPU must not keep the process from ending.
constexpr auto longest_wait_for_work = 10s;
/// An exit that lasts longer than this is taken to be joining the threads that it has held up.
constexpr auto longest_hold = 5s;
/// From the end of a thread's objects to the first exit handler, if that thread loses its processor on the way.
constexpr auto longest_way_to_handler = 200ms;

std::atomic<uint32_t> calls_under_way = 0, openings_under_way = 0;
thread_local uint32_t calls_on_this_thread = 0;
thread_local bool is_exiting_thread = false;
std::atomic<bool> exit_handled = false, exiting = false, all_drained = false;
std::atomic<Clock::time_point> work_ended_at = Clock::time_point::max();
std::atomic<Clock::time_point> openings_paused_until = Clock::time_point::min();
std::atomic<uint64_t> process_with_drivers = 0;

struct Lists {
    std::mutex mutex;
    std::vector<ExitWatch*> watches;
    std::map<const Driver*, ExitHooks> hooks; ///< An entry for each watched driver.
    std::vector<const Native*> abandoned;     ///< Still reachable, so that leak checkers keep quiet.
};

/// Never destroyed, since static destructors use it.
Lists& lists() {
    static Lists& lists = *new Lists;
    return lists;
}

bool has_work_ended() { return work_ended_at.load() != Clock::time_point::max(); }
bool is_hold_over() { return has_work_ended() && Clock::now() > work_ended_at.load() + longest_hold; }
bool are_openings_over() { return openings_under_way == 0; }
bool may_begin_opening() { return exit_handled || Clock::now() > openings_paused_until.load(); }
/// A fork's child has none of the driver's threads, and a call that this thread is inside would never end.
bool may_wait_for_calls() { return process_with_drivers == platform::process_id() && calls_on_this_thread == 0; }

bool sleep_until(bool (*condition)(), std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max()) {
    return platform::poll_until(condition, timeout, 0s);
}

void let_flushed_work_through() {
    std::unique_lock lock(lists().mutex);
    const std::map<const Driver*, ExitHooks> all = lists().hooks; // Other threads may still open and close drivers.
    lock.unlock();
    for (const auto& [driver, hooks] : all)
        if (hooks.before_calls_end) hooks.before_calls_end();
}

void finish_all_work() {
    // Opening draws, and may wait for a call on the queue's thread, which must therefore still be let through.
    sleep_until(are_openings_over);
    try {
        let_flushed_work_through();
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): what has been sent is still waited for.
    }
    exiting = true;
    sleep_until([] { return calls_under_way == 0; });
    calls_on_this_thread = 1; // Lets this thread's calls through. No other can now open or close a driver.
    for (ExitWatch* watch : lists().watches) watch->finish_work();
    // Only now, since a thread may hold its device's lock while it waits for this, and the hooks take that lock.
    all_drained = true;
    for (const auto& [driver, hooks] : lists().hooks)
        if (hooks.after_work_ends) hooks.after_work_ends();
    work_ended_at = Clock::now();
}

void handle_exit() {
    if (exit_handled.exchange(true)) return;
    is_exiting_thread = true;
    if (may_wait_for_calls()) {
        try {
            // On another thread, since this one has lost its thread-local objects, and must be able to give up.
            std::thread finisher(finish_all_work);
            sleep_until(has_work_ended, longest_wait_for_work) ? finisher.join() : finisher.detach();
        } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): with no thread, exit goes on at once.
        }
    }
    exiting = true;
    work_ended_at = Clock::now();
}

/// The handler that was registered last runs first. Drivers register theirs as they load, and again as they first reach
/// each function that has a static object, so ours is registered anew after anything that may have made them do so.
void move_handler_first() {
    if (!exit_handled && process_with_drivers != 0) platform::run_before_libraries_end(handle_exit);
}

/// The same, for occasions that never stop coming. Each registration keeps a little memory, and drivers soon run out
/// of new functions to reach.
void move_handler_first_now_and_then() {
    constexpr uint64_t early_occasions = 256;
    static std::atomic<uint64_t> occasions = 0;
    if (const uint64_t count = ++occasions; count < early_occasions || std::has_single_bit(count)) move_handler_first();
}

/// `exit` destroys its thread's objects before it runs any handler, which is the last chance to get ahead.
template <void (*action)()>
bool when_this_thread_ends() {
    struct Trigger {
        ~Trigger() { action(); }
    };
    thread_local const Trigger trigger;
    return true;
}

/// A driver that is opening makes static objects all the while, and one could get ahead of our handler at the last
/// moment. The pause ends by itself, since the thread that loaded Verso may be ending without the process.
void move_handler_first_between_openings() {
    openings_paused_until = Clock::time_point::max();
    if (may_wait_for_calls()) sleep_until(are_openings_over, longest_wait_for_work);
    move_handler_first();
    openings_paused_until = Clock::now() + longest_way_to_handler;
}

[[maybe_unused]] const bool watches_main_thread = when_this_thread_ends<move_handler_first_between_openings>();

struct StandInStaging : Native {
    explicit StandInStaging(size_t size) : bytes(std::make_unique_for_overwrite<std::byte[]>(size)) {}
    std::unique_ptr<std::byte[]> bytes;
};

Error exit_error() {
    return {ErrorCode::device_lost, "The process is exiting, and the graphics driver may be gone. Finish with the "
                                    "device before main returns or exit is called."};
}

struct Opening {
    Opening() {
        for (++openings_under_way; !may_begin_opening(); ++openings_under_way) {
            --openings_under_way;
            sleep_until(may_begin_opening);
        }
    }
    Opening(const Opening&) = delete;
    Opening& operator=(const Opening&) = delete;
    ~Opening() { --openings_under_way; }
};

template <class Step>
auto open_as_driver_call(const Step& step) -> decltype(step()) {
    process_with_drivers = platform::process_id();
    move_handler_first();
    {
        const Opening opening;
        if (const DriverCall call; call && !exit_handled) {
            auto result = step();
            move_handler_first();
            return result;
        }
    }
    return refuse_to_open();
}

/// A driver that draws on the CPU compiles on threads of its own, and the first time it does, its compiler makes static
/// objects. If a thread that never called Verso were to exit just then, they would be destroyed ahead of our handler,
/// and while in use. So that first time is made part of opening, on a device that is then thrown away.
Result<void> make_driver_compile(std::unique_ptr<Driver> driver) {
    VERSO_TRY_ASSIGN(Device device, make_device(std::move(driver), {}));
    VERSO_TRY_ASSIGN(const Pipeline pipeline,
                     device.create_pipeline({.vertex = seam_shaders().shader("center.vert").value(),
                                             .fragment = seam_shaders().shader("empty.frag").value(),
                                             .color = {},
                                             .depth = {.format = Format::depth16}}));
    VERSO_TRY_ASSIGN(const Texture depth,
                     device.create_texture({.size = {1, 1}, .format = Format::depth16, .usage = Usage::target}));
    RenderPass pass = device.begin_pass({.depth = {.texture = depth, .clear = 1.f}});
    pass.draw({.pipeline = pipeline, .mesh = {.count = 3}});
    VERSO_TRY(device.submit(std::move(pass)));
    const Readback done = device.work_done();
    for (int naps = 0; naps < 1000 && !done.wait(100us); ++naps) move_handler_first();
    return {};
}

Result<std::unique_ptr<Driver>>
start_with_compiler_set_up(const std::function<Result<std::unique_ptr<Driver>>()>& start) {
    static std::array<std::atomic<bool>, size_t(Backend::fake)> has_compiled{};
    VERSO_TRY_ASSIGN(std::unique_ptr<Driver> driver, start());
    const AdapterInfo& adapter = driver->adapter;
    if (adapter.type != AdapterType::cpu || has_compiled.at(size_t(adapter.backend)).exchange(true)) return driver;
    std::ignore = make_driver_compile(std::move(driver)); // A device that cannot draw is the caller's to find out.
    return start();
}

} // namespace

DriverCall::DriverCall() : allowed_(true) {
    if (calls_on_this_thread++ != 0) return;
    ++calls_under_way;
    if (exiting) [[unlikely]] {
        --calls_under_way;
        calls_on_this_thread = 0;
        allowed_ = false;
        return;
    }
    [[maybe_unused]] thread_local const bool watched = when_this_thread_ends<move_handler_first_now_and_then>();
}

DriverCall::~DriverCall() {
    if (allowed_ && --calls_on_this_thread == 0) --calls_under_way;
}

Error refuse_to_open() {
    if (!is_exiting_thread) sleep_until(is_hold_over);
    return {ErrorCode::unavailable, exit_error().message};
}

void delete_unless_exiting(Native* object) {
    if (const DriverCall call; call) {
        void* memory = dynamic_cast<void*>(object);
        object->~Native();
        return ::operator delete(memory);
    }
    const std::lock_guard lock(lists().mutex);
    lists().abandoned.push_back(object);
}

ExitWatch::ExitWatch(Driver& driver) : driver_(driver) {
    const std::lock_guard lock(lists().mutex);
    lists().hooks.try_emplace(&driver);
    lists().watches.push_back(this);
    process_with_drivers = platform::process_id();
    move_handler_first();
}

ExitWatch::~ExitWatch() {
    const std::lock_guard lock(lists().mutex);
    std::erase(lists().watches, this);
    lists().hooks.erase(&driver_);
}

void set_exit_hooks(const Driver& driver, ExitHooks hooks) {
    const DriverCall call; // The exit handler reads the hooks only once no call is under way.
    if (!call || driver.traits.adopted) return;
    const std::lock_guard lock(lists().mutex);
    if (const auto found = lists().hooks.find(&driver); found != lists().hooks.end()) found->second = std::move(hooks);
}

void ExitWatch::note_completed(Serial serial) {
    if (serial <= completed_.load(std::memory_order_relaxed)) return;
    completed_.store(serial, std::memory_order_release);
    move_handler_first_now_and_then();
}

void ExitWatch::finish_work() {
    if (driver_.traits.adopted) return; // Only its host's thread may drive it, and the host may be gone.
    driver_.drain(submitted_);
    std::ignore = driver_.completed();
}

NativeResult ExitWatch::create(const Record& /*record*/) { return std::make_unique<Native>(); }
NativeResult ExitWatch::create(const StagingRecord& staging) { return std::make_unique<StandInStaging>(staging.size); }

std::byte* ExitWatch::map(const StagingRecord& staging) {
    const auto* stand_in = exiting ? dynamic_cast<const StandInStaging*>(staging.native.get()) : nullptr;
    return stand_in ? stand_in->bytes.get() : nullptr;
}

Result<Serial> ExitWatch::completed() const {
    if (awaited_by_exit_ || is_hold_over()) return exit_error();
    return completed_.load();
}

void ExitWatch::wait(Serial serial, std::chrono::nanoseconds timeout) {
    if (serial <= completed_) return;
    if (is_exiting_thread)
        awaited_by_exit_ = true;
    else
        sleep_until(is_hold_over, timeout);
}

void ExitWatch::drain() {
    sleep_until([] { return all_drained || has_work_ended(); });
}

Result<std::vector<Candidate>> find_as_driver_call(FindAdapters* find, const DeviceOptions& options) {
    VERSO_TRY_ASSIGN(std::vector<Candidate> candidates, open_as_driver_call([&] { return find(options); }));
    for (Candidate& candidate : candidates)
        candidate.start = [start = std::move(candidate.start)] {
            return open_as_driver_call([&] { return start_with_compiler_set_up(start); });
        };
    return candidates;
}

} // namespace verso::core
