// The choice of an adapter, on machines that are made up.
#include "open/choice.h"

#include <gtest/gtest.h>

namespace verso::opening {
namespace {

using enum AdapterType;
using Names = std::vector<std::string>;

/// A driver that only says who it is.
struct NamedDriver final : core::Driver {
    core::NativeResult create(const core::BufferRecord&) override { return nullptr; }
    core::NativeResult create(const core::TextureRecord&) override { return nullptr; }
    core::NativeResult create(const core::SamplerRecord&) override { return nullptr; }
    core::NativeResult create(const core::LayoutRecord&) override { return nullptr; }
    core::NativeResult create(const core::BindingSetRecord&) override { return nullptr; }
    core::NativeResult create(const core::PipelineRecord&) override { return nullptr; }
    core::NativeResult create(const core::QuerySetRecord&) override { return nullptr; }
    core::NativeResult create(const core::StagingRecord&) override { return nullptr; }
    Result<std::byte*> map(const core::StagingRecord&, uint64_t) override { return nullptr; }
    Result<void> submit(const core::Submission&) override { return {}; }
    Result<core::Serial> completed() override { return 0; }
    void wait(core::Serial, std::chrono::nanoseconds) override {}
};

struct Choice : testing::Test {
    void add(Backend backend, std::vector<AdapterInfo> adapters) {
        for (AdapterInfo& adapter : adapters) adapter.backend = backend;
        machine.sources.push_back({backend, [this, backend, adapters](const DeviceOptions&) {
                                       asked.emplace_back(name_of(backend));
                                       std::vector<core::Candidate> candidates;
                                       candidates.reserve(adapters.size());
                                       for (const AdapterInfo& adapter : adapters)
                                           candidates.push_back(
                                               {adapter, [adapter] { return start(adapter); }, prepare});
                                       return candidates;
                                   }});
    }

    static Result<std::unique_ptr<core::Driver>> start(const AdapterInfo& adapter) {
        if (adapter.name == "Broken") return Error{ErrorCode::unavailable, "it fell off the bus"};
        auto driver = std::make_unique<NamedDriver>();
        driver->adapter = adapter;
        return driver;
    }

    void add_only_cpus() {
        add(Backend::vulkan, {{.type = cpu, .name = "lavapipe"}});
        add(Backend::gles, {{.type = cpu, .name = "llvmpipe"}});
        add(Backend::soft, {{.type = cpu, .name = "Verso"}});
    }

    void add_three_gpus() {
        const AdapterInfo broken{.type = discrete_gpu, .name = "Broken", .uuid = "aa-00"};
        const AdapterInfo small{.type = integrated_gpu, .name = "Small", .uuid = "bb-11"};
        const AdapterInfo large{.type = discrete_gpu, .name = "Large", .uuid = "cc-22", .pci_address = "0000:65:00.0"};
        add(Backend::vulkan, {broken, small, large});
        add(Backend::gles, {large, broken, small});
        add(Backend::soft, {{.type = cpu, .name = "Verso"}});
    }

    /// One card, as graphics and CUDA each see it.
    void add_card(const std::string& for_graphics, const std::string& for_cuda) {
        add(Backend::vulkan, {{.type = discrete_gpu, .name = for_graphics}});
        add(Backend::gles, {{.type = discrete_gpu, .name = for_graphics}});
        add(Backend::cuda, {{.type = discrete_gpu, .name = for_cuda}});
        add(Backend::soft, {{.type = cpu, .name = "Verso"}});
    }

    /// The adapter's back end and name, or the error's code and message.
    std::string chosen(const DeviceOptions& options = {}) const {
        const auto driver = choose(machine, options).result();
        if (!driver) return std::string(name_of(driver.error().code)) + ": " + driver.error().message;
        return std::string(name_of((*driver)->adapter.backend)) + " " + (*driver)->adapter.name;
    }

    Machine machine;
    Names asked;
    std::function<void(std::function<void()>)> prepare;
};

TEST_F(Choice, OurRasterizerComesBeforeOtherCpuDriversUnlessOneIsAskedFor) {
    add_only_cpus();
    EXPECT_EQ(chosen(), "soft Verso");
    EXPECT_EQ(chosen({.backend = Backend::gles}), "gles llvmpipe");
    EXPECT_EQ(chosen({.adapter = "LAVA"}), "vulkan lavapipe");
}

TEST_F(Choice, NoOtherCpuDriverStandsInForOurRasterizer) {
    add(Backend::vulkan, {{.type = cpu, .name = "lavapipe"}});
    EXPECT_EQ(chosen(), "vulkan lavapipe");
    add(Backend::soft, {{.type = cpu, .name = "Broken"}});
    EXPECT_NE(chosen().find("soft, Broken: it fell off the bus"), std::string::npos) << chosen();
}

TEST_F(Choice, AskingForHardwareAmongCpuDriversSaysWhy) {
    add_only_cpus();
    const std::string error = chosen({.require_hardware = true});
    EXPECT_TRUE(error.starts_with("unavailable")) << error;
    EXPECT_NE(error.find("vulkan, lavapipe: it runs on the CPU"), std::string::npos) << error;
}

TEST_F(Choice, WithNoGpuNoApiIsLoaded) {
    add_only_cpus();
    machine.may_have_gpu = false;
    EXPECT_EQ(chosen(), "soft Verso");
    EXPECT_EQ(asked, Names{"soft"});
}

TEST_F(Choice, TheBestGpuThatStartsIsTakenFromTheFirstApi) {
    add_three_gpus();
    EXPECT_EQ(chosen(), "vulkan Large");
    EXPECT_EQ(asked, Names{"vulkan"});
}

TEST_F(Choice, CudaIsNotStartedOnACardThatIsMadeForGraphics) {
    add_card("NVIDIA GeForce RTX 4090", "NVIDIA GeForce RTX 4090");
    EXPECT_EQ(chosen(), "vulkan NVIDIA GeForce RTX 4090");
    EXPECT_EQ(asked, Names{"vulkan"});
    EXPECT_TRUE(survey(machine, {})[2].passed_over.ends_with("since it draws with graphics hardware"));
    machine.is_small_job = true;
    EXPECT_EQ(chosen(), "vulkan NVIDIA GeForce RTX 4090");
}

TEST_F(Choice, CudaIsTakenWhereGraphicsCannotStart) {
    add_card("Broken", "NVIDIA L4");
    EXPECT_EQ(chosen(), "cuda NVIDIA L4");
}

TEST_F(Choice, CudaIsTakenWhereGraphicsIsTheSlower) {
    add_card("NVIDIA H200", "NVIDIA H200");
    EXPECT_EQ(chosen(), "cuda NVIDIA H200");
    EXPECT_EQ(asked, (Names{"vulkan", "cuda"}));
    EXPECT_EQ(chosen({.backend = Backend::gles}), "gles NVIDIA H200");
    const std::vector<AdapterReport> reports = survey(machine, {});
    EXPECT_EQ(reports[0].passed_over, "");
    EXPECT_EQ(reports[1].passed_over, "NVIDIA H200 on cuda is preferred, since this card has little graphics hardware");
}

TEST_F(Choice, SlowGraphicsIsTakenWhereCudaCannotStart) {
    add_card("NVIDIA H200", "Broken");
    EXPECT_EQ(chosen(), "vulkan NVIDIA H200");
}

TEST_F(Choice, ASmallJobIsDrawnInSoftwareInCudasPlace) {
    add_card("NVIDIA H200", "NVIDIA H200");
    machine.is_small_job = true;
    EXPECT_EQ(chosen(), "soft Verso");
    EXPECT_EQ(asked, (Names{"vulkan", "soft"}));
    EXPECT_EQ(chosen({.backend = Backend::cuda}), "cuda NVIDIA H200");
    EXPECT_EQ(chosen({.adapter = "H200"}), "cuda NVIDIA H200");
    EXPECT_EQ(chosen({.require_hardware = true}), "cuda NVIDIA H200");
}

TEST_F(Choice, AUuidOrAnAddressPicksOneCardOnEveryApi) {
    add_three_gpus();
    EXPECT_EQ(chosen({.backend = Backend::vulkan, .adapter = "bb-11"}), "vulkan Small");
    EXPECT_EQ(chosen({.backend = Backend::gles, .adapter = "GPU-BB-11"}), "gles Small");
    for (const char* address : {"0000:65:00.0", "65:00.0", "00000000:65:00.0"})
        EXPECT_EQ(chosen({.adapter = address}), "vulkan Large");
    EXPECT_TRUE(chosen({.adapter = "dd-33"}).starts_with("unknown_adapter"));
    EXPECT_TRUE(chosen({.adapter = "aa-00"}).starts_with("unavailable"));
    EXPECT_TRUE(chosen({.backend = Backend::webgpu}).starts_with("unavailable"));
}

TEST_F(Choice, TheSurveySaysWhyEachOtherWasPassedOver) {
    add_three_gpus();
    const std::vector<AdapterReport> reports = survey(machine, {});
    ASSERT_EQ(reports.size(), 7u);
    EXPECT_EQ(reports[0].passed_over, "it fell off the bus");
    EXPECT_FALSE(reports[0].usable);
    EXPECT_EQ(reports[1].passed_over, "");
    EXPECT_EQ(reports[6].passed_over, "Large on vulkan is preferred");
}

TEST_F(Choice, ACandidateMayTakeItsTimeAndBeGivenUpOn) {
    std::function<void()> finish;
    prepare = [&](std::function<void()> done) { finish = std::move(done); };
    add(Backend::webgpu, {{.type = discrete_gpu}});
    auto task = choose(machine, {});
    EXPECT_FALSE(task.done());
    finish();
    ASSERT_TRUE(task.done());
    EXPECT_TRUE(task.result());
    task = choose(machine, {});
    task = {};
    finish();
}

} // namespace
} // namespace verso::opening
