// When, and on which thread, each routine is compiled.
#include "backends/soft/jit/jit.h"

#include "backends/soft/jit/disk_cache.h"
#include "backends/soft/jit/executable.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <thread>

namespace verso::soft {
namespace {

using namespace jit;
using namespace std::literals;
using std::chrono::nanoseconds;

/// Roughly what the best tier takes to compile, from the size of the quick one. Waiting until a routine has run for as
/// long never costs more than twice the best choice in hindsight.
nanoseconds cost_of_best_tier(const MachineCode& quick) { return 2ms + 5us * quick.image.size(); }

/// VERSO_JIT=quick or best keeps to one tier, for tests and measurements.
std::optional<Tier> only_tier() {
    const char* chosen = std::getenv("VERSO_JIT");
    if (chosen && chosen == "quick"sv) return Tier::quick;
    if (chosen && chosen == "best"sv) return Tier::best;
    return std::nullopt;
}

class TieredRoutine;

/// Threads that build routines. It does not keep them alive: one that is dropped while it waits is never built.
class Workers {
public:
    explicit Workers(uint32_t limit) : limit_(std::max(limit, 1u)) {}
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;
    ~Workers();

    void enqueue(std::weak_ptr<TieredRoutine> routine, Tier tier);

private:
    void work();

    const uint32_t limit_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::array<std::deque<std::weak_ptr<TieredRoutine>>, 2> queues_; ///< By tier. Someone is waiting for the first.
    size_t idle_ = 0;
    bool closing_ = false;
    std::vector<std::thread> threads_;
};

class TieredRoutine final : public Routine, public std::enable_shared_from_this<TieredRoutine> {
public:
    TieredRoutine(Source source, const Digest& key, std::optional<Tier> only_tier, const DiskCache& cache,
                  Workers& workers)
        : source_(std::move(source)),
          key_(key),
          only_tier_(only_tier),
          program_(prepare(source_)),
          interface_(program_ ? interface_of(*program_) : Interface{}),
          cache_(cache),
          workers_(workers) {}

    const Interface& interface() const override { return interface_; }

    Result<ShaderFunction> function() override {
        if (const ShaderFunction known = function_.load(std::memory_order_acquire)) return known;
        build(Tier::quick);
        if (error_) return *error_;
        return function_.load(std::memory_order_acquire);
    }

    size_t scratch_bytes() const override { return scratch_bytes_; }

    void ran_for(nanoseconds time) override {
        if (!function_.load(std::memory_order_acquire) || !time_until_best_) return;
        if ((*time_until_best_ -= time) > 0ns) return;
        time_until_best_.reset();
        workers_.enqueue(weak_from_this(), Tier::best);
    }

    void build(Tier tier) {
        std::optional<MachineCode> compiled;
        if (tier == Tier::best)
            compiled = compile_and_install(tier);
        else
            std::call_once(started_, [&] { compiled = start(); }); // Whoever comes second waits here.
        if (compiled) cache_.store(key_, only_tier_.value_or(tier), *compiled);
    }

private:
    /// Returns the code if it is new.
    std::optional<MachineCode> start() {
        for (const Tier tier : {Tier::best, Tier::quick}) {
            if (only_tier_.value_or(tier) != tier) continue;
            if (const auto cached = cache_.load(key_, tier)) {
                install(*cached, tier);
                return std::nullopt;
            }
        }
        return compile_and_install(only_tier_.value_or(Tier::quick));
    }

    std::optional<MachineCode> compile_and_install(Tier tier) {
        Result<MachineCode> code = program_ ? compile(source_, *program_, tier) : program_.error();
        if (!code) {
            note_failure(code.error());
            return std::nullopt;
        }
        install(*code, tier);
        return std::move(*code);
    }

    void install(const MachineCode& code, Tier tier) {
        Result<Executable> executable = Executable::load(code);
        if (!executable) return note_failure(executable.error());
        if (tier == Tier::quick && !only_tier_) time_until_best_ = cost_of_best_tier(code);
        scratch_bytes_ = code.scratch_bytes;
        function_.store(executables_[size_t(tier)].emplace(std::move(*executable)).function(),
                        std::memory_order_release);
    }

    /// If only the best tier fails, the quick one goes on.
    void note_failure(const Error& error) {
        if (!function_.load()) error_ = error;
    }

    const Source source_;
    const Digest key_;
    const std::optional<Tier> only_tier_;
    const Result<Program> program_;
    const Interface interface_;
    const DiskCache& cache_;
    Workers& workers_;

    std::once_flag started_;
    std::optional<Error> error_;
    std::array<std::optional<Executable>, 2> executables_; ///< By tier. A pass may still be running the quick one.
    std::atomic<ShaderFunction> function_ = nullptr;
    std::atomic<size_t> scratch_bytes_ = 0; ///< The same for both tiers.
    std::optional<nanoseconds> time_until_best_;
};

Workers::~Workers() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void Workers::enqueue(std::weak_ptr<TieredRoutine> routine, Tier tier) {
    const std::lock_guard lock(mutex_);
    queues_[size_t(tier)].push_back(std::move(routine));
    wake_.notify_one();
    if (queues_[0].size() + queues_[1].size() <= idle_ || threads_.size() == limit_) return;
    try {
        threads_.emplace_back([this] { work(); });
    } catch (
        const std::system_error&) { // NOLINT(bugprone-empty-catch): with no thread, `function` builds what it needs.
    }
}

void Workers::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        ++idle_;
        wake_.wait(lock, [&] { return closing_ || !queues_[0].empty() || !queues_[1].empty(); });
        --idle_;
        if (closing_) return;
        const Tier tier = queues_[0].empty() ? Tier::best : Tier::quick;
        std::shared_ptr<TieredRoutine> routine = queues_[size_t(tier)].front().lock();
        queues_[size_t(tier)].pop_front();

        lock.unlock();
        if (routine) routine->build(tier);
        routine.reset();
        lock.lock();
    }
}

} // namespace

class Jit::State {
public:
    State(InstructionSet instruction_set, uint32_t threads) : instruction_set_(instruction_set), workers_(threads) {}

    std::shared_ptr<Routine> request(const Shader& shader, std::span<const Specialization> specialization,
                                     ComponentMask wanted_outputs) {
        // A pipeline gives both of its stages the same values. Leaving out the other's lets more routines be shared.
        Source source{shader, {}, wanted_outputs, instruction_set_};
        for (const Specialization& value : specialization)
            if (std::ranges::count(shader.code().reflection.specialization, value.id,
                                   &bundle::SpecializationConstant::id) != 0)
                source.specialization[value.id] = value.bits;

        if (routines_.size() >= sweep_at_) {
            std::erase_if(routines_, [](const auto& entry) { return entry.second.expired(); });
            sweep_at_ = 2 * routines_.size() + 1;
        }
        const Digest key = digest_of(source);
        std::shared_ptr<TieredRoutine> routine = routines_[key].lock();
        if (!routine) {
            routines_[key] = routine =
                std::make_shared<TieredRoutine>(std::move(source), key, only_tier_, cache_, workers_);
            workers_.enqueue(routine, Tier::quick);
        }
        return routine;
    }

private:
    const InstructionSet instruction_set_;
    const std::optional<Tier> only_tier_ = only_tier();
    const DiskCache cache_;
    std::map<Digest, std::weak_ptr<TieredRoutine>> routines_;
    size_t sweep_at_ = 0;
    Workers workers_;
};

Jit::Jit(InstructionSet instruction_set, uint32_t threads)
    : state_(std::make_unique<State>(instruction_set, threads)) {}

Jit::~Jit() = default;

std::shared_ptr<Routine> Jit::request(const Shader& shader, std::span<const Specialization> specialization,
                                      ComponentMask wanted_outputs) {
    return state_->request(shader, specialization, wanted_outputs);
}

} // namespace verso::soft
