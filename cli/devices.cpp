#include <verso/open/open_device.h>

#include "command.h"

#include <fmt/format.h>

namespace verso::cli {
namespace {

std::vector<std::string> feature_names(const Features& features, bool present) {
    std::vector<std::string> names;
    for (size_t index = 0; index < feature_count; ++index)
        if (features.has(Feature(index)) == present) names.emplace_back(name_of(Feature(index)));
    return names;
}

std::vector<std::pair<std::string_view, uint64_t>> named_limits(const Limits& limits) {
    return {{"texture_side", limits.texture_side},
            {"cube_side", limits.cube_side},
            {"volume_side", limits.volume_side},
            {"array_layers", limits.array_layers},
            {"buffer_bytes", limits.buffer_bytes},
            {"uniform_binding_bytes", limits.uniform_binding_bytes},
            {"storage_binding_bytes", limits.storage_binding_bytes},
            {"textures_per_stage", limits.textures_per_stage},
            {"uniform_buffers_per_stage", limits.uniform_buffers_per_stage},
            {"storage_buffers_per_stage", limits.storage_buffers_per_stage},
            {"storage_images_per_stage", limits.storage_images_per_stage},
            {"anisotropy", limits.anisotropy},
            {"color_targets", limits.color_targets},
            {"color_target_bytes", limits.color_target_bytes},
            {"workgroup_invocations", limits.workgroup_invocations},
            {"workgroup_width", limits.workgroup_size[0]},
            {"workgroup_height", limits.workgroup_size[1]},
            {"workgroup_depth", limits.workgroup_size[2]},
            {"workgroups", limits.workgroups},
            {"shared_memory_bytes", limits.shared_memory_bytes}};
}

/// A labeled list, broken into lines between its items.
void print_field(std::string_view label, const std::vector<std::string>& items) {
    constexpr size_t width = 100;
    std::string line;
    for (const std::string& item : items) {
        if (!line.empty() && line.size() + item.size() > width)
            fmt::print("    {:<13}{},\n", std::exchange(label, ""), std::exchange(line, ""));
        line += (line.empty() ? "" : ", ") + item;
    }
    if (!line.empty()) fmt::print("    {:<13}{}\n", label, line);
}

void print_text(const AdapterReport& report) {
    const AdapterInfo& adapter = report.adapter;
    fmt::print("{} {}: {}\n", report.passed_over.empty() ? '*' : ' ', name_of(adapter.backend),
               adapter.name.empty() ? "no adapter" : fmt::format("{} ({})", adapter.name, name_of(adapter.type)));
    print_field("passed over", {report.passed_over});
    print_field("driver", {adapter.driver});
    print_field("uuid", {adapter.uuid});
    print_field("pci address", {adapter.pci_address});
    if (!report.usable) return;

    std::vector<std::string> limits;
    for (const auto& [name, value] : named_limits(adapter.limits)) limits.push_back(fmt::format("{} {}", name, value));
    print_field("features", feature_names(adapter.features, true));
    print_field("lacks", feature_names(adapter.features, false));
    print_field("limits", limits);
}

std::string to_json(const AdapterReport& report) {
    const AdapterInfo& adapter = report.adapter;
    std::vector<std::string> features, limits;
    if (report.usable) {
        for (const std::string& name : feature_names(adapter.features, true)) features.push_back(json_string(name));
        for (const auto& [name, value] : named_limits(adapter.limits))
            limits.push_back(fmt::format("{}: {}", json_string(name), value));
    }
    return fmt::format(R"({{"backend": {}, "name": {}, "type": {}, "driver": {}, "uuid": {}, "pci_address": {}, )"
                       R"("usable": {}, "chosen": {}, "passed_over": {}, "features": [{}], "limits": {{{}}}}})",
                       json_string(name_of(adapter.backend)), json_string(adapter.name),
                       json_string(name_of(adapter.type)), json_string(adapter.driver), json_string(adapter.uuid),
                       json_string(adapter.pci_address), report.usable, report.passed_over.empty(),
                       json_string(report.passed_over), fmt::join(features, ", "), fmt::join(limits, ", "));
}

class Devices : public Command {
public:
    void declare(Arguments& arguments) override {
        arguments.flag("--json", json_, "Prints JSON");
        arguments.device(options_);
    }

    Result<Exit> run() override {
        const std::vector<AdapterReport> reports = list_adapters(options_);
        std::vector<std::string> objects;
        bool chosen = false;
        for (const AdapterReport& report : reports) {
            if (json_)
                objects.push_back(to_json(report));
            else
                print_text(report);
            chosen = chosen || report.passed_over.empty();
        }
        if (json_) fmt::print("{{\"adapters\": [\n  {}\n]}}\n", fmt::join(objects, ",\n  "));
        if (chosen) return Exit::success;
        return Error{ErrorCode::unavailable, "no adapter would be opened; the list says why each is passed over"};
    }

private:
    DeviceOptions options_;
    bool json_ = false;
};

} // namespace

std::unique_ptr<Command> devices_command() { return std::make_unique<Devices>(); }

} // namespace verso::cli
