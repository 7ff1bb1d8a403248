#include "conformance/check.h"

#include <verso/open/open_device.h>

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>

namespace verso::conformance {
namespace {

using Clock = std::chrono::steady_clock;

struct ChosenCheck {
    std::string name;
    Check check;
    bool on_fake;
};

std::vector<ChosenCheck> choose_checks(const Selection& selection) {
    constexpr std::array chapters{
        readback_checks,    read_pixels_checks, read_texels_checks,    ticket_checks,  reader_checks,
        held_checks,        upload_checks,      cube_checks,           format_checks,  pass_checks,
        draw_checks,        raster_checks,      primitive_checks,      blend_checks,   depth_checks,
        depth_read_checks,  multisample_checks, sample_checks,         sampler_checks, shader_checks,
        shader_form_checks, compute_checks,     storage_format_checks, copy_checks,    mip_checks,
        query_checks,       feature_checks,     device_checks,         load_checks};
    std::vector<ChosenCheck> chosen;
    for (auto make_chapter : chapters) {
        Chapter chapter = make_chapter();
        for (const Check& check : chapter.checks) {
            std::string name = fmt::format("{}.{}", chapter.name, check.name);
            auto matches = [&](const std::string& part) { return name.find(part) != std::string::npos; };
            if ((selection.only.empty() || std::ranges::any_of(selection.only, matches)) &&
                std::ranges::none_of(selection.except, matches))
                chosen.push_back({name, check, chapter.on_fake});
        }
    }
    return chosen;
}

std::string lacking(const Device& device, Features needs) {
    for (size_t i = 0; i < feature_count; ++i)
        if (auto feature = Feature(i); needs.has(feature) && !device.has(feature))
            return fmt::format("the device lacks {}", name_of(feature));
    return {};
}

/// One check, from opening its device to destroying it.
class CheckRun {
public:
    CheckRun(const ChosenCheck& chosen, const Options& suite)
        : chosen_(chosen), suite_(suite), deadline_(Clock::now() + suite.timeout), task_(perform()) {}

    /// False once the check has ended, or run out of time.
    bool step() {
        if (trial_ && !task_->done()) trial_->step();
        return !task_->done() && Clock::now() < deadline_;
    }

    Outcome finish() {
        Expectations findings = trial_ ? Expectations(*trial_) : Expectations();
        try {
            if (task_->done())
                task_->result();
            else
                findings.add_finding(fmt::format("no answer after {} s", suite_.timeout.count()));
        } catch (const std::exception& error) {
            findings.add_finding(error.what());
        }
        // Drivers report leaks as the device is destroyed.
        task_.reset();
        trial_.reset();
        findings.about("the driver says");
        for (const std::string& message : driver_messages_) findings.add_finding(message);

        if (std::string report = findings.report(); !report.empty()) return {chosen_.name, Verdict::fail, report};
        return {chosen_.name, skip_reason_.empty() ? Verdict::pass : Verdict::skip, skip_reason_};
    }

private:
    DeviceOptions device_options() {
        const Check& check = chosen_.check;
        DeviceOptions options = suite_.device;
        for (size_t i = 0; i < feature_count; ++i)
            if (check.disabled.has(Feature(i))) options.disabled_features.set(Feature(i));
        if (check.staging_budget) options.staging_budget = check.staging_budget;
        if (check.memory_cap) options.memory_cap = check.memory_cap;
        // The software back end's messages are about programs, and checks make their mistakes on purpose.
        if (options.driver_validation && options.backend == Backend::soft)
            options.on_driver_message = [](std::string_view) {};
        else if (options.driver_validation)
            options.on_driver_message = [this](std::string_view message) {
                std::scoped_lock lock(mutex_);
                driver_messages_.emplace_back(message);
            };
        return options;
    }

    Task<void> perform() {
        DeviceOptions options = device_options();
        if (chosen_.on_fake) {
            trial_.emplace(fake_.open(options).value(), fake_, suite_, options);
        } else {
            Result<Device> opened = co_await suite_.open(options);
            trial_.emplace(std::move(opened).value(), fake_, suite_, options);
        }
        skip_reason_ = lacking(trial_->device, chosen_.check.needs);
        if (!skip_reason_.empty()) co_return;

        const CheckBody& body = chosen_.check.body;
        if (body.plain)
            body.plain(*trial_);
        else
            co_await body.coroutine(*trial_);
        // Work that nobody read must still have gone through.
        if (!chosen_.on_fake) co_await trial_->bytes(trial_->device.work_done());
    }

    const ChosenCheck& chosen_;
    const Options& suite_;
    Clock::time_point deadline_;
    std::mutex mutex_;
    std::vector<std::string> driver_messages_;
    std::string skip_reason_;
    Fake fake_;
    std::optional<Trial> trial_;
    std::optional<Task<void>> task_; // Last, for it starts at once and uses the rest.
};

} // namespace

std::string_view name_of(Verdict verdict) { return std::array{"pass", "fail", "skip"}[size_t(verdict)]; }

std::vector<std::string> check_names(const Selection& selection) {
    std::vector<std::string> names;
    for (const ChosenCheck& chosen : choose_checks(selection)) names.push_back(chosen.name);
    return names;
}

class Runner::Progress {
public:
    explicit Progress(Options options) : options_(std::move(options)), checks_(choose_checks(options_.checks)) {
        if (!options_.open) options_.open = request_device;
    }

    bool step() {
        if (outcomes.size() == checks_.size()) return false;
        if (!current_) current_.emplace(checks_[outcomes.size()], options_);
        if (current_->step()) return true;
        outcomes.push_back(current_->finish());
        current_.reset();
        if (options_.on_outcome) options_.on_outcome(outcomes.back());
        return true;
    }

    std::vector<Outcome> outcomes;

private:
    Options options_;
    std::vector<ChosenCheck> checks_;
    std::optional<CheckRun> current_;
};

Runner::Runner(Options options) : progress_(std::make_unique<Progress>(std::move(options))) {}
Runner::~Runner() = default;
bool Runner::step() { return progress_->step(); }
const std::vector<Outcome>& Runner::outcomes() const { return progress_->outcomes; }

#ifndef __EMSCRIPTEN__
std::vector<Outcome> run(Options options) {
    Runner runner(std::move(options));
    while (runner.step()) std::this_thread::sleep_for(std::chrono::microseconds(50));
    return runner.outcomes();
}
#endif

} // namespace verso::conformance
