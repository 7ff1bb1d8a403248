#include "open/choice.h"

#include "base/fail.h"

#include <algorithm>
#include <cctype>
#include <list>
#include <span>

namespace verso::opening {
namespace {

using core::Candidate;

std::string lower_case(std::string text) {
    for (char& letter : text) letter = char(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

bool matches(const AdapterInfo& adapter, const std::string& wanted) {
    const std::string text = lower_case(wanted);
    // nvidia-smi writes "GPU-" before a UUID and eight digits for a PCI domain; lspci leaves the domain out.
    const bool by_uuid = !adapter.uuid.empty() && (text == adapter.uuid || text == "gpu-" + adapter.uuid);
    const std::string& address = adapter.pci_address;
    const bool by_address =
        !address.empty() && (text == address || "0000:" + text == address || text == "0000" + address);
    return by_uuid || by_address || lower_case(adapter.name).find(text) != std::string::npos;
}

/// NVIDIA's Hopper cards run graphics on a few of their multiprocessors. Only the name tells them from others without
/// starting CUDA, after which a process cannot fork and go on.
bool has_token_graphics(const AdapterInfo& adapter) {
    return adapter.name.starts_with("NVIDIA H") || adapter.name.starts_with("NVIDIA GH");
}

/// From the best.
enum class Tier : uint8_t { gpu, cuda, token_graphics, soft, cpu_driver };

Tier tier_of(const AdapterInfo& adapter) {
    if (adapter.backend == Backend::cuda) return Tier::cuda;
    if (adapter.type != AdapterType::cpu) return has_token_graphics(adapter) ? Tier::token_graphics : Tier::gpu;
    return adapter.backend == Backend::soft ? Tier::soft : Tier::cpu_driver;
}

std::string why_prefer(const AdapterInfo& chosen, const AdapterInfo& other) {
    const char* reason = tier_of(other) == Tier::token_graphics && tier_of(chosen) < Tier::token_graphics
                             ? ", since this card has little graphics hardware"
                         : tier_of(other) == Tier::cuda && tier_of(chosen) == Tier::gpu
                             ? ", since it draws with graphics hardware"
                             : "";
    return fmt::format("{} on {} is preferred{}", chosen.name, name_of(chosen.backend), reason);
}

/// Why the options rule the adapter out, or nothing.
std::string objection_to(const AdapterInfo& adapter, const DeviceOptions& options, const std::vector<Source>& sources) {
    if (options.backend != Backend::automatic && options.backend != adapter.backend)
        return fmt::format("the {} back end was asked for", name_of(options.backend));
    if (!matches(adapter, options.adapter)) return fmt::format("it does not match \"{}\"", options.adapter);
    if (options.require_hardware && adapter.type == AdapterType::cpu)
        return "it runs on the CPU, and hardware was asked for";
    // A job must not quietly get other bytes because our rasterizer failed to start.
    if (tier_of(adapter) == Tier::cpu_driver && options.backend == Backend::automatic && options.adapter.empty() &&
        std::ranges::count(sources, Backend::soft, &Source::backend) != 0)
        return "our own rasterizer is the default on a CPU; choose this back end to use it";
    return {};
}

/// Discrete GPUs come first. Equals stay in the API's order.
Result<std::list<Candidate>> candidates_of(const Source& source, const DeviceOptions& options) {
    VERSO_TRY_ASSIGN(const std::vector<Candidate> found, source.find(options));
    if (found.empty()) return fail(ErrorCode::unavailable, "it found no adapter");
    std::list<Candidate> candidates(found.begin(), found.end());
    candidates.sort([](const Candidate& a, const Candidate& b) { return a.adapter.type < b.adapter.type; });
    return candidates;
}

/// Awaits what a candidate must do before it can start. The coroutine may be destroyed before that is over.
class Preparation {
public:
    explicit Preparation(const Candidate& candidate) : candidate_(candidate) {}

    bool await_ready() {
        if (!candidate_.prepare) return true;
        candidate_.prepare([weak = std::weak_ptr(progress_)] {
            const std::shared_ptr<Progress> progress = weak.lock();
            if (!progress) return;
            progress->done = true;
            if (progress->coroutine) progress->coroutine.resume();
        });
        return progress_->done;
    }
    void await_suspend(std::coroutine_handle<> coroutine) { progress_->coroutine = coroutine; }
    void await_resume() {}

private:
    struct Progress {
        bool done = false;
        std::coroutine_handle<> coroutine;
    };

    const Candidate& candidate_;
    std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
};

/// Hands out the adapters that the options allow, best first, and keeps the reasons why none would do.
class Search {
public:
    Search(Machine machine, const DeviceOptions& options) : sources_(std::move(machine.sources)), options_(options) {
        if (options.backend != Backend::automatic)
            std::erase_if(sources_, [&](const Source& source) { return source.backend != options.backend; });
        else if (machine.is_small_job && options.adapter.empty() && !options.require_hardware &&
                 options.window.system == WindowSystem::none &&
                 std::erase_if(sources_, [](const Source& source) { return source.backend == Backend::cuda; }) != 0)
            rasterizer_ = Backend::soft;
        if (!machine.may_have_gpu)
            std::ranges::rotate(sources_, std::ranges::find(sources_, Backend::soft, &Source::backend));
    }

    std::optional<Candidate> next() {
        for (;;) {
            const auto best = std::ranges::min_element(found_, {}, [&](const Candidate& it) {
                return it.adapter.backend == rasterizer_ ? Tier::cuda : tier_of(it.adapter);
            });
            const auto unasked = std::span(sources_).subspan(asked_);
            if (const auto faster = std::ranges::find(unasked, rasterizer_, &Source::backend);
                faster != unasked.end() && best != found_.end() && tier_of(best->adapter) == Tier::token_graphics) {
                std::rotate(unasked.begin(), faster, faster + 1);
                ask(sources_[asked_++]);
                continue;
            }
            const bool all_asked = asked_ == sources_.size();
            if (best != found_.end() && (all_asked || tier_of(best->adapter) != Tier::cpu_driver)) {
                Candidate candidate = std::move(*best);
                found_.erase(best);
                return candidate;
            }
            if (all_asked) return std::nullopt;
            ask(sources_[asked_++]);
        }
    }

    /// Why the options rule the adapter out, or nothing.
    std::string judge(const AdapterInfo& adapter) {
        any_found_ = true;
        any_matched_ |= matches(adapter, options_.adapter);
        return objection_to(adapter, options_, sources_);
    }

    void pass_over(const AdapterInfo& adapter, std::string_view reason) {
        reasons_ += fmt::format("\n  {}{}{}: {}", name_of(adapter.backend), adapter.name.empty() ? "" : ", ",
                                adapter.name, reason);
    }

    Error failure() const {
        if (sources_.empty())
            return fail(ErrorCode::unavailable, "This build has no {} back end; choose another.",
                        name_of(options_.backend));
        if (!options_.adapter.empty() && any_found_ && !any_matched_)
            return fail(ErrorCode::unknown_adapter,
                        "No adapter matches \"{}\"; give part of a name, a UUID or a PCI address.{}", options_.adapter,
                        reasons_);
        return fail(ErrorCode::unavailable, "No adapter could start; install a driver, or choose another back end.{}",
                    reasons_);
    }

private:
    void ask(const Source& source) {
        Result<std::list<Candidate>> candidates = candidates_of(source, options_);
        if (!candidates) return pass_over({.backend = source.backend}, candidates.error().message);
        for (Candidate& candidate : *candidates) {
            // One that must be prepared has no name until then.
            if (const std::string objection = candidate.prepare ? "" : judge(candidate.adapter); !objection.empty())
                pass_over(candidate.adapter, objection);
            else
                found_.push_back(std::move(candidate));
        }
    }

    std::vector<Source> sources_;
    const DeviceOptions& options_;
    Backend rasterizer_ = Backend::cuda; ///< Which of ours comes before token graphics.
    size_t asked_ = 0;
    std::vector<Candidate> found_;
    std::string reasons_;
    bool any_found_ = false, any_matched_ = false;
};

} // namespace

Task<Result<std::unique_ptr<core::Driver>>> choose(Machine machine, DeviceOptions options) {
    Search search(std::move(machine), options);
    for (std::optional<Candidate> candidate = search.next(); candidate; candidate = search.next()) {
        Preparation preparation(*candidate);
        co_await preparation;
        Result<std::unique_ptr<core::Driver>> driver = candidate->start();
        // Some APIs tell what an adapter is only once it has started.
        const std::string reason = driver ? search.judge((*driver)->adapter) : driver.error().message;
        if (reason.empty()) co_return driver;
        search.pass_over(driver ? (*driver)->adapter : candidate->adapter, reason);
    }
    co_return search.failure();
}

std::vector<AdapterReport> survey(const Machine& machine, const DeviceOptions& options) {
    std::list<AdapterReport> reports, absent;
    for (const Source& source : machine.sources) {
        const Result<std::list<Candidate>> candidates = candidates_of(source, options);
        if (!candidates) {
            absent.push_back({{.backend = source.backend}, false, candidates.error().message});
            continue;
        }
        for (const Candidate& candidate : *candidates) {
            if (const Result<std::unique_ptr<core::Driver>> driver = candidate.start())
                reports.push_back(
                    {(*driver)->adapter, true, objection_to((*driver)->adapter, options, machine.sources)});
            else
                reports.push_back({candidate.adapter, false, driver.error().message});
        }
    }

    reports.sort([](const auto& a, const auto& b) { return tier_of(a.adapter) < tier_of(b.adapter); });
    const AdapterInfo* chosen = nullptr;
    for (AdapterReport& report : reports) {
        if (!report.passed_over.empty()) continue;
        if (chosen)
            report.passed_over = why_prefer(*chosen, report.adapter);
        else
            chosen = &report.adapter;
    }
    reports.splice(reports.end(), absent);
    return {reports.begin(), reports.end()};
}

} // namespace verso::opening
