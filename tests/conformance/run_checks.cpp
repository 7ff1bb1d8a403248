// run-checks BACKEND [--validate] [--single-queue] [--webgl2] [FILTER...]
#include <verso/conformance/suite.h>

#include <cstdio>

int main(int count, char** words) {
    using namespace verso;
    conformance::Options options;
    for (std::string_view word : std::span(words + 1, count - 1)) {
        bool names_backend = false;
        for (Backend backend : {Backend::soft, Backend::vulkan, Backend::gles, Backend::webgpu})
            if (word == name_of(backend)) {
                options.device.backend = backend;
                names_backend = true;
            }
        if (word == "--validate")
            options.device.driver_validation = true;
        else if (word == "--single-queue")
            options.device.single_queue = true;
        else if (word == "--webgl2")
            options.device.disabled_features = {Feature::compute, Feature::texture_views, Feature::indirect_draws,
                                                Feature::timestamp_queries, Feature::stencil_reads};
        else if (!names_backend)
            options.checks.only.emplace_back(word);
    }
    std::array<int, 3> counts{};
    options.on_outcome = [&](const conformance::Outcome& outcome) {
        ++counts[size_t(outcome.verdict)];
        std::fprintf(stderr, "%s %s %s\n", name_of(outcome.verdict).data(), outcome.name.c_str(),
                     outcome.reason.c_str());
    };
    conformance::run(options);
    std::printf("%d passed, %d failed, %d skipped\n", counts[0], counts[1], counts[2]);
    return counts[1] != 0;
}
