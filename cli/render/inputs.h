#pragma once

#include <verso/scene/model.h>

#include "render/flags.h"

#include <map>
#include <set>

namespace verso::cli {

/// The files that a job's models are made of. A picture that is named after one model may well be another's texture.
class Inputs {
public:
    explicit Inputs(const RenderFlags& flags);

    /// Of the model at `index`, which is then not read again.
    void add(size_t index, const scene::Model& model);
    /// Refuses an output that would replace an input. If it exists where later models can reach it, they are read now.
    Result<void> check_spared(const std::string& output);

private:
    const RenderFlags& flags_;
    std::set<std::string> files_;
    std::vector<bool> added_;
    std::map<std::string, std::vector<size_t>> models_by_root_;
};

} // namespace verso::cli
