#pragma once

#include "job.h"

#include <verso/verso.h>

namespace bench {

/// Draws a job's frames through Verso, all into one target.
class Painter {
public:
    Painter(const Job& job, verso::Device& device, verso::Format format = verso::Format::rgba8);

    void draw(uint32_t frame);
    const verso::Texture& target() const { return target_; }

private:
    void prepare_paint();
    void prepare_pixel_draws();
    void draw_each_pixel(verso::RenderPass& pass, uint32_t frame) const;

    Job job_;
    verso::Device& device_;
    verso::Texture target_;
    verso::Pipeline pipeline_;
    verso::ComputePipeline paint_;
    verso::Buffer vertices_, indices_;
    std::vector<verso::Group> groups_;
};

} // namespace bench
