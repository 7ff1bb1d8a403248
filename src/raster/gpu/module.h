#pragma once

#include "raster/gpu/card.h"

#include <span>
#include <vector>

namespace verso::raster::gpu {

/// Some kernels. The driver takes most of a second over a pipeline's, so they are written first and loaded later, when
/// several can be loaded side by side.
class Module {
public:
    Module(std::string ptx, std::span<const char* const> names) : ptx_(std::move(ptx)), names_(names) {}

    bool is_loaded() const { return module_ != nullptr; }
    /// Unless it is loaded already.
    void load(const Card& card) {
        if (is_loaded()) return;
        const Card::Owned<cu::Module> module = card.load(ptx_);
        kernels_.clear();
        for (const char* name : names_) {
            const cu::Function function = card.find(module, name);
            const uint32_t threads = card.most_threads(function);
            kernels_.push_back({function, threads, card.blocks_at_once(function, threads)});
        }
        module_ = module;
        ptx_ = std::string();
    }

    /// In the order of their names.
    cu::Function operator[](size_t index) const { return kernels_[index].function; }
    /// For a kernel that learns on the card how much work it has, and deals that out evenly. It fills the card a whole
    /// number of times, or the last few blocks would run alone.
    Grid whole_card(size_t index, uint32_t rows = 1) const {
        constexpr uint32_t times = 8;
        return {std::max(times * kernels_[index].blocks_at_once / rows, 1u), rows, 1, kernels_[index].threads};
    }

private:
    struct Kernel {
        cu::Function function;
        uint32_t threads, blocks_at_once;
    };

    std::string ptx_;
    std::span<const char* const> names_;
    Card::Owned<cu::Module> module_;
    std::vector<Kernel> kernels_;
};

} // namespace verso::raster::gpu
