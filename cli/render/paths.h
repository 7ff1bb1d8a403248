// Which file each picture goes to.
#pragma once

#include "render/flags.h"

namespace verso::cli {

/// A path that may hold a frame's number. It is split once, so that nothing in a model's name is taken for a format.
class NumberedPath {
public:
    NumberedPath() = default;
    NumberedPath(std::string before, std::optional<uint32_t> digits, std::string after)
        : before_(std::move(before)), after_(std::move(after)), digits_(digits) {}
    /// The number goes at the last `%d` or `%04d`, if there is one.
    static NumberedPath parse(std::string_view pattern);

    /// With a model's name for each {name}.
    NumberedPath named(std::string_view name) const;

    explicit operator bool() const { return !before_.empty() || numbered(); }
    bool numbered() const { return digits_.has_value(); }
    std::string at(uint32_t frame) const;

private:
    std::string before_, after_;
    std::optional<uint32_t> digits_;
};

/// For one model. Those not wanted are empty.
struct OutputPaths {
    std::array<NumberedPath, scene::output_count> pictures;
    NumberedPath cameras;

    const NumberedPath& operator[](scene::Output output) const { return pictures[size_t(output)]; }
};

/// Refuses outputs of the wrong kind, and any two pictures that would go to one file.
Result<void> check_outputs(const RenderFlags& flags);

/// An entry for each model. Makes the outputs that are folders and the folders that are named after models, and refuses
/// a file whose folder is missing.
Result<std::vector<OutputPaths>> prepare_outputs(const RenderFlags& flags);

} // namespace verso::cli
