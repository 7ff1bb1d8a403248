// Readback, draws and uploads through wgpu-native on its Vulkan back end.
#include "wgpu_gpu.h"

#include <cstdio>

namespace bench {
namespace {

constexpr const char* frame_source = R"(
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(vec2f(f32(i & 1), f32(i >> 1)) * 4 - 1, 0, 1);
    }
    @fragment fn fragment() -> @location(0) vec4f { return vec4f(1, 0, 1, 1); }

    @group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;
    @group(0) @binding(1) var<uniform> pixel: u32;
    @compute @workgroup_size(16, 16) fn paint(@builtin(global_invocation_id) id: vec3u) {
        let size = textureDimensions(image);
        let in_bar = id.x - 3 < 8 && id.y < size.y / 2;
        if all(id.xy < size) { textureStore(image, id.xy, select(unpack4x8unorm(pixel), vec4f(1, 0, 1, 1), in_bar)); }
    })";

// Push constants are wgpu's own extension, and its cheapest way to give each draw a few bytes.
constexpr const char* pixel_source = R"(
    struct Constants { at: vec2f, side: f32, keyed_pixel: u32 }
    struct Varyings { @builtin(position) position: vec4f, @location(0) @interpolate(flat) color: vec4f }
    var<push_constant> constants: Constants;
    @group(0) @binding(0) var<uniform> key: u32;
    @vertex fn vertex(@location(0) corner: vec2f) -> Varyings {
        return Varyings(vec4f(constants.at + corner * constants.side, 0, 1), unpack4x8unorm(constants.keyed_pixel ^ key));
    }
    @fragment fn fragment(given: Varyings) -> @location(0) vec4f { return given.color; })";

/// Draws into a texture and reads it.
class Drawing : public StagedRead {
protected:
    Drawing(const Job& job, Style style, const char* source) : StagedRead(job, style) {
        const WGPUTextureUsage usage =
            WGPUTextureUsage_RenderAttachment | (job.painted ? WGPUTextureUsage_StorageBinding : 0);
        texture_ = gpu_.own(gpu_.new_texture(usage, {job.width, job.height, 1}), wgpuTextureRelease);
        view_ = gpu_.own(wgpuTextureCreateView(texture_, nullptr), wgpuTextureViewRelease);
        WGPUShaderSourceWGSL wgsl{.chain = {.sType = WGPUSType_ShaderSourceWGSL}, .code = view_of(source)};
        const WGPUShaderModuleDescriptor descriptor{.nextInChain = &wgsl.chain};
        module_ = gpu_.own(wgpuDeviceCreateShaderModule(gpu_.device, &descriptor), wgpuShaderModuleRelease);
    }

    WGPURenderPipeline make_pipeline(WGPUPipelineLayout layout, const WGPUVertexBufferLayout* vertices) {
        const WGPUColorTargetState target{.format = WGPUTextureFormat_RGBA8Unorm, .writeMask = WGPUColorWriteMask_All};
        const WGPUFragmentState fragment{
            .module = module_, .entryPoint = view_of("fragment"), .targetCount = 1, .targets = &target};
        const WGPURenderPipelineDescriptor descriptor{.layout = layout,
                                                      .vertex = {.module = module_,
                                                                 .entryPoint = view_of("vertex"),
                                                                 .bufferCount = vertices ? 1u : 0u,
                                                                 .buffers = vertices},
                                                      .primitive = {.topology = WGPUPrimitiveTopology_TriangleList,
                                                                    .frontFace = WGPUFrontFace_CCW,
                                                                    .cullMode = WGPUCullMode_None},
                                                      .multisample = {.count = 1, .mask = ~0u},
                                                      .fragment = &fragment};
        return gpu_.own(wgpuDeviceCreateRenderPipeline(gpu_.device, &descriptor), wgpuRenderPipelineRelease);
    }

    WGPUBindGroup make_group(WGPUBindGroupLayout layout, std::initializer_list<WGPUBindGroupEntry> entries) {
        const WGPUBindGroupDescriptor group{.layout = layout, .entryCount = entries.size(), .entries = entries.begin()};
        return gpu_.own(wgpuDeviceCreateBindGroup(gpu_.device, &group), wgpuBindGroupRelease);
    }

    template <class Draw>
    void in_pass(WGPUCommandEncoder encoder, uint32_t clear_pixel, const Draw& draw) const {
        const auto [red, green, blue, alpha] = to_floats(clear_pixel);
        const WGPURenderPassColorAttachment color{.view = view_,
                                                  .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                  .loadOp = WGPULoadOp_Clear,
                                                  .storeOp = WGPUStoreOp_Store,
                                                  .clearValue = {red, green, blue, alpha}};
        const WGPURenderPassDescriptor descriptor{.colorAttachmentCount = 1, .colorAttachments = &color};
        WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
        draw(pass);
        wgpuRenderPassEncoderEnd(pass);
        wgpuRenderPassEncoderRelease(pass);
    }

    void read(WGPUCommandEncoder encoder, WGPUBuffer staging) const {
        if (job_.task != Task::points) copy_out(encoder, texture_, {}, {job_.width, job_.height, 1}, staging);
        for (uint32_t index = 0; index < job_.count; ++index)
            copy_out(encoder, texture_, {job_.point(index).x, job_.point(index).y, 0}, {1, 1, 1}, staging, index * 4);
    }

    WGPUTexture texture_;
    WGPUTextureView view_;
    WGPUShaderModule module_;
};

class Frames : public Drawing {
public:
    Frames(const Job& job, Style style) : Drawing(job, style, frame_source), bar_(make_pipeline(nullptr, nullptr)) {
        if (!job.painted) return;
        const WGPUComputePipelineDescriptor compute{.compute = {.module = module_, .entryPoint = view_of("paint")}};
        paint_ = gpu_.own(wgpuDeviceCreateComputePipeline(gpu_.device, &compute), wgpuComputePipelineRelease);
        pixel_ = gpu_.own(gpu_.new_buffer(WGPUBufferUsage_Uniform, 4), wgpuBufferRelease);
        group_ = make_group(gpu_.own(wgpuComputePipelineGetBindGroupLayout(paint_, 0), wgpuBindGroupLayoutRelease),
                            {{.binding = 0, .textureView = view_}, {.binding = 1, .buffer = pixel_, .size = 4}});
    }

private:
    void encode(WGPUCommandEncoder encoder, uint32_t frame, WGPUBuffer staging) override {
        job_.painted ? paint(encoder, frame_pixel(frame)) : draw(encoder, frame_pixel(frame));
        read(encoder, staging);
    }

    void paint(WGPUCommandEncoder encoder, uint32_t pixel) const {
        wgpuQueueWriteBuffer(gpu_.queue, pixel_, 0, &pixel, 4);
        WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
        wgpuComputePassEncoderSetPipeline(pass, paint_);
        wgpuComputePassEncoderSetBindGroup(pass, 0, group_, 0, nullptr);
        wgpuComputePassEncoderDispatchWorkgroups(pass, (job_.width + 15) / 16, (job_.height + 15) / 16, 1);
        wgpuComputePassEncoderEnd(pass);
        wgpuComputePassEncoderRelease(pass);
    }

    void draw(WGPUCommandEncoder encoder, uint32_t pixel) const {
        in_pass(encoder, pixel, [&](WGPURenderPassEncoder pass) {
            wgpuRenderPassEncoderSetPipeline(pass, bar_);
            wgpuRenderPassEncoderSetScissorRect(pass, bar_left, 0, bar_width, job_.height / 2);
            wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        });
    }

    WGPURenderPipeline bar_;
    WGPUComputePipeline paint_ = nullptr;
    WGPUBuffer pixel_ = nullptr;
    WGPUBindGroup group_ = nullptr;
};

/// Sets only what changes between draws: the material and the constants.
class Draws : public Drawing {
public:
    explicit Draws(const Job& job) : Drawing(job, Style::borrow, pixel_source) {
        const WGPUBindGroupLayoutEntry key{.visibility = WGPUShaderStage_Vertex,
                                           .buffer = {.type = WGPUBufferBindingType_Uniform, .minBindingSize = 4}};
        const WGPUBindGroupLayoutDescriptor entries{.entryCount = 1, .entries = &key};
        WGPUBindGroupLayout material =
            gpu_.own(wgpuDeviceCreateBindGroupLayout(gpu_.device, &entries), wgpuBindGroupLayoutRelease);
        for (uint32_t index = 0; index < material_count; ++index)
            materials_[index] =
                make_group(material, {{.buffer = gpu_.filled_buffer(WGPUBufferUsage_Uniform, &index, 4), .size = 4}});

        const WGPUPushConstantRange constants{WGPUShaderStage_Vertex, 0, sizeof(DrawConstants)};
        WGPUPipelineLayoutExtras extras{.chain = {.sType = WGPUSType(WGPUSType_PipelineLayoutExtras)},
                                        .pushConstantRangeCount = 1,
                                        .pushConstantRanges = &constants};
        const WGPUPipelineLayoutDescriptor layout{
            .nextInChain = &extras.chain, .bindGroupLayoutCount = 1, .bindGroupLayouts = &material};
        const WGPUVertexAttribute corner{.format = WGPUVertexFormat_Float32x2};
        const WGPUVertexBufferLayout vertices{
            .stepMode = WGPUVertexStepMode_Vertex, .arrayStride = 8, .attributeCount = 1, .attributes = &corner};
        pipeline_ = make_pipeline(
            gpu_.own(wgpuDeviceCreatePipelineLayout(gpu_.device, &layout), wgpuPipelineLayoutRelease), &vertices);

        constexpr std::array<uint32_t, 3> indices{0, 1, 2};
        vertices_ = gpu_.filled_buffer(WGPUBufferUsage_Vertex, pixel_triangle.data(), sizeof pixel_triangle);
        indices_ = gpu_.filled_buffer(WGPUBufferUsage_Index, indices.data(), sizeof indices);
    }

private:
    void encode(WGPUCommandEncoder encoder, uint32_t frame, WGPUBuffer staging) override {
        in_pass(encoder, 0, [&](WGPURenderPassEncoder pass) {
            wgpuRenderPassEncoderSetPipeline(pass, pipeline_);
            wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertices_, 0, WGPU_WHOLE_SIZE);
            wgpuRenderPassEncoderSetIndexBuffer(pass, indices_, WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
            for (uint32_t y = 0; y < job_.height; ++y) {
                for (uint32_t x = 0; x < job_.width; ++x) {
                    const DrawConstants constants = job_.draw_constants(frame, {x, y});
                    wgpuRenderPassEncoderSetBindGroup(pass, 0, materials_[Job::material_of({x, y})], 0, nullptr);
                    wgpuRenderPassEncoderSetPushConstants(pass, WGPUShaderStage_Vertex, 0, sizeof constants,
                                                          &constants);
                    wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, 0, 0, 0);
                }
            }
        });
        read(encoder, staging);
    }

    WGPURenderPipeline pipeline_;
    WGPUBuffer vertices_, indices_;
    std::array<WGPUBindGroup, material_count> materials_{};
};

class TextureUploads : public StagedRead {
public:
    explicit TextureUploads(const Job& job) : StagedRead(job, Style::borrow), source_(job) {}

private:
    void encode(WGPUCommandEncoder encoder, uint32_t frame, WGPUBuffer staging) override {
        source_.stamp(frame);
        const bool cube = job_.task == Task::cube_upload;
        const uint32_t faces = cube ? 6 : 1, levels = cube ? job_.cube_levels() : 1;
        WGPUTexture texture = gpu_.new_texture(WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
                                               {job_.width, job_.height, faces}, levels);
        for (uint32_t level = 0; level < levels; ++level) {
            const WGPUExtent3D extent{job_.width >> level, job_.height >> level, 1};
            const WGPUTexelCopyBufferLayout rows{0, extent.width * 4, extent.height};
            for (uint32_t face = 0; face < faces; ++face) {
                const WGPUTexelCopyTextureInfo to{texture, level, {0, 0, face}, WGPUTextureAspect_All};
                wgpuQueueWriteTexture(gpu_.queue, &to, source_.data(), source_.bytes() >> 2 * level, &rows, &extent);
            }
        }
        copy_out(encoder, texture, {0, 0, faces - 1}, {job_.width, 1, 1}, staging);
        wgpuTextureRelease(texture);
    }

    Words source_;
};

/// Small writes to a buffer, and then a read of it all.
class Buffers : public StagedRead {
public:
    Buffers(const Job& job, Style style)
        : StagedRead(job, style),
          source_(job),
          buffer_(gpu_.filled_buffer(WGPUBufferUsage_CopySrc, source_.data(), source_.bytes())) {}

private:
    void encode(WGPUCommandEncoder encoder, uint32_t frame, WGPUBuffer staging) override {
        source_.stamp(frame);
        if (job_.task == Task::buffer) {
            write(0, 4);
            write(job_.bytes() - 4, 4);
        } else {
            for (uint32_t index = 0; index < job_.count; ++index) write(job_.write_offset(index), write_bytes);
        }
        wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer_, 0, staging, 0, job_.bytes());
    }
    void write(size_t offset, size_t size) {
        wgpuQueueWriteBuffer(gpu_.queue, buffer_, offset, source_.data() + offset, size);
    }

    Words source_;
    WGPUBuffer buffer_;
};

void run_rows(Harness& harness) {
    const Gpu first;
    WGPUAdapterInfo info{};
    wgpuAdapterGetInfo(first.adapter, &info);
    std::printf("# %s\n", text_of(info.device).c_str());

    for (const Job& job : frame_jobs()) {
        if (!job.painted) harness.run<Frames>("wgpu usual warm", job.at_depth(1), Style::usual);
        harness.run<Frames>("wgpu ring memcpy", job, Style::memcpy);
        harness.run<Frames>("wgpu ring borrow", job, Style::borrow);
    }
    harness.run<Frames>("wgpu ring borrow", small_frame_job.at_depth(batched_depth), Style::borrow);
    for (const Job& job : {lone_pixel_job, many_pixels_job})
        harness.run<Frames>("wgpu ring memcpy", job, Style::memcpy);
    harness.run<Draws>("wgpu draws", draws_job);
    for (const Job& job : upload_jobs()) {
        if (job.count == 0)
            harness.run<TextureUploads>("wgpu upload", job);
        else
            harness.run<Buffers>("wgpu upload", job, Style::borrow);
    }
    for (const Job& job : buffer_jobs()) harness.run<Buffers>("wgpu reader", job, Style::memcpy);
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    bench::Harness harness({argv + 1, argv + argc});
    bench::run_rows(harness);
}
