#include "backends/gles/probe.h"

#include "base/fail.h"
#include "core/seam/records.h"
#include "core/seam/uuid.h"

#include <algorithm>

namespace verso::gles {
namespace {

constexpr int never = 99;

/// The ways in which a context may offer something: from a version on, as tenths, or through an extension.
struct Requirement {
    int es = never, desktop = never;
    std::initializer_list<std::string_view> extensions;
};

class Prober {
public:
    Prober(const Context& context, Capabilities& capabilities)
        : context_(context), found_(capabilities), gl_(capabilities.gl) {
        version_ = gl_.version();
        extensions_.resize(size_t(gl_.integer(GL_NUM_EXTENSIONS)));
        for (GLuint index = 0; index < extensions_.size(); ++index)
            extensions_[index] = reinterpret_cast<const char*>(gl_.GetStringi(GL_EXTENSIONS, index));
    }

    /// Sets the suffix that the following `take` calls give to names.
    bool offers(const Requirement& requirement) {
        suffix_ = "";
        if (version_ >= (found_.is_desktop ? requirement.desktop : requirement.es)) return true;
        const auto found = std::ranges::find_if(requirement.extensions, [&](std::string_view wanted) {
            return std::ranges::any_of(extensions_, [&](std::string_view name) {
                return name.starts_with("GL_") && name.substr(3) == wanted;
            });
        });
        if (found == requirement.extensions.end()) return false;
        if (!found_.is_desktop) suffix_ = found->substr(0, found->find('_'));
        return true;
    }

    template <class Function>
    void take(Function*& function, const char* name) const {
        load(context_.loader, function, std::string("gl").append(name).append(suffix_));
    }

    void find_base_features() {
        const bool browser = context_.owner == Context::Owner::browser;
        Features& features = found_.adapter.features;
        features = {Feature::cube_textures, Feature::occlusion_queries, Feature::float_targets,
                    Feature::rg11b10f_targets};
        features.set(Feature::float32_filtering, offers({never, 30, {"OES_texture_float_linear"}}));
        features.set(Feature::float32_blending, offers({never, 30, {"EXT_float_blend"}}));
        features.set(Feature::etc2_textures, !browser || offers({.extensions = {"WEBGL_compressed_texture_etc"}}));
        features.set(Feature::astc_textures,
                     offers({32, never, {"KHR_texture_compression_astc_ldr", "WEBGL_compressed_texture_astc"}}));
        features.set(Feature::bc_textures,
                     offers({.extensions = {"EXT_texture_compression_s3tc", "WEBGL_compressed_texture_s3tc"}}) &&
                         offers({.extensions = {"EXT_texture_compression_s3tc_srgb", "NV_sRGB_formats",
                                                "EXT_texture_sRGB", "WEBGL_compressed_texture_s3tc_srgb"}}) &&
                         offers({never, 30, {"EXT_texture_compression_rgtc"}}) &&
                         offers({never, 42, {"EXT_texture_compression_bptc"}}));
        gl_.has_depth_clamp = offers({never, 32, {"EXT_depth_clamp"}});
        // Desktop OpenGL has clip distances, but no word for them in the ESSL that it takes.
        gl_.has_clip_distances =
            !found_.is_desktop && offers({.extensions = {"EXT_clip_cull_distance", "WEBGL_clip_cull_distance"}});
        features.set(Feature::depth_clamp, gl_.has_depth_clamp);
        features.set(Feature::clip_distances, gl_.has_clip_distances);
        if (offers({32, 40, {"OES_draw_buffers_indexed", "EXT_draw_buffers_indexed"}})) {
            features.set(Feature::per_target_blending);
            take(gl_.Enablei, "Enablei");
            take(gl_.Disablei, "Disablei");
            take(gl_.IsEnabledi, "IsEnabledi");
            take(gl_.ColorMaski, "ColorMaski");
            take(gl_.BlendEquationSeparatei, "BlendEquationSeparatei");
            take(gl_.BlendFuncSeparatei, "BlendFuncSeparatei");
        }
        if (browser && features.has(Feature::astc_textures))
            features.set(Feature::astc_textures, writes_part_of_astc());
        if (browser) load(context_.loader, gl_.GetBufferSubData, "glGetBufferSubData");
    }

    /// What changes no feature, and only makes the device quicker or more exact.
    void find_shortcuts() {
        if (offers({never, 44, {"EXT_buffer_storage", "ARB_buffer_storage"}})) take(gl_.BufferStorage, "BufferStorage");
        if (offers({never, 45, {"EXT_clip_control", "ARB_clip_control"}})) take(gl_.ClipControl, "ClipControl");
        if (offers({32, 43, {"OES_copy_image", "EXT_copy_image"}})) take(gl_.CopyImageSubData, "CopyImageSubData");
    }

    void find_features_beyond_webgl2() {
        Features& features = found_.adapter.features;
        features.set(Feature::stencil_reads, offers({.extensions = {"NV_read_stencil"}}));
        if (offers({.extensions = {"EXT_disjoint_timer_query"}})) {
            PFNGLGETQUERYIVPROC get_query = nullptr;
            take(get_query, "GetQueryiv");
            GLint bits = 0; // The extension may come with no clock.
            get_query(GL_TIMESTAMP_EXT, GL_QUERY_COUNTER_BITS_EXT, &bits);
            features.set(Feature::timestamp_queries, bits > 0);
            if (bits > 0 && bits < 64) found_.last_tick = (uint64_t(1) << bits) - 1;
            take(gl_.QueryCounter, "QueryCounter");
            take(gl_.GetQueryObjectui64v, "GetQueryObjectui64v");
        }
        if (!offers({31})) return;
        features.set(Feature::compute);
        // ES promises a compute shader four of each, and the other stages none.
        features.set(Feature::vertex_storage,
                     least({GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS, GL_MAX_VERTEX_IMAGE_UNIFORMS}) >= 4);
        features.set(Feature::fragment_storage,
                     least({GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, GL_MAX_FRAGMENT_IMAGE_UNIFORMS}) >= 4);
        features.set(Feature::indirect_draws);
        take(gl_.DispatchCompute, "DispatchCompute");
        take(gl_.DispatchComputeIndirect, "DispatchComputeIndirect");
        take(gl_.BindImageTexture, "BindImageTexture");
        take(gl_.MemoryBarrier, "MemoryBarrier");
        take(gl_.GetIntegeri_v, "GetIntegeri_v");
        take(gl_.DrawArraysIndirect, "DrawArraysIndirect");
        take(gl_.DrawElementsIndirect, "DrawElementsIndirect");
        take(gl_.TexStorage2DMultisample, "TexStorage2DMultisample");
        // A multisampled depth texture that is sampled while it is attached must be copied, which no blit does.
        const bool fetches = gl_.CopyImageSubData && least({GL_MAX_COLOR_TEXTURE_SAMPLES, GL_MAX_DEPTH_TEXTURE_SAMPLES,
                                                            GL_MAX_INTEGER_SAMPLES}) >= 4;
        features.set(Feature::multisample_fetch, fetches);
        features.set(Feature::multisampled_32_bit, fetches && multisamples(GL_RGBA32F));
        features.set(Feature::primitive_id, offers({32}));
        features.set(Feature::extended_storage_formats, offers({.extensions = {"NV_image_formats"}}));
        if (!offers({.extensions = {"OES_texture_view", "EXT_texture_view"}})) return;
        if (least({GL_MAX_COLOR_TEXTURE_SAMPLES}) < 4) return; // Only a texture has views, and ES promises it 1 sample.
        features.set(Feature::texture_views);
        take(gl_.TextureView, "TextureView");
        gl_.has_cube_arrays = offers({32});
        features.set(Feature::cube_arrays, gl_.has_cube_arrays); // Core reads their faces through views.
    }

    void find_diagnostics() {
        if (offers({32, 43, {"KHR_debug"}})) {
            take(gl_.ObjectLabel, "ObjectLabel");
            take(gl_.PushDebugGroup, "PushDebugGroup");
            take(gl_.PopDebugGroup, "PopDebugGroup");
            take(gl_.DebugMessageCallback, "DebugMessageCallback");
            gl_.longest_label = least({GL_MAX_LABEL_LENGTH, GL_MAX_DEBUG_MESSAGE_LENGTH}) - 1;
        }
        if (offers({32, 45, {"KHR_robustness", "EXT_robustness"}}))
            take(gl_.GetGraphicsResetStatus, "GetGraphicsResetStatus");
        // Mesa lists the extension in any version, but has its functions only from 3.2.
        if (found_.adapter.uuid.empty() && version_ >= 32 && offers({.extensions = {"EXT_memory_object"}})) {
            PFNGLGETUNSIGNEDBYTEI_VEXTPROC get_bytes = nullptr;
            load(context_.loader, get_bytes, "glGetUnsignedBytei_vEXT");
            std::array<uint8_t, 16> uuid{};
            get_bytes(GL_DEVICE_UUID_EXT, 0, uuid.data());
            found_.adapter.uuid = core::uuid_text(uuid);
        }
    }

    void find_limits() {
        Limits& limits = found_.adapter.limits;
        limits.texture_side = least({GL_MAX_TEXTURE_SIZE, GL_MAX_RENDERBUFFER_SIZE});
        limits.cube_side = least({GL_MAX_CUBE_MAP_TEXTURE_SIZE, GL_MAX_RENDERBUFFER_SIZE});
        limits.volume_side = least({GL_MAX_3D_TEXTURE_SIZE});
        limits.array_layers = least({GL_MAX_ARRAY_TEXTURE_LAYERS});
        limits.uniform_binding_bytes = least({GL_MAX_UNIFORM_BLOCK_SIZE}) / 16 * 16;
        if (context_.owner != Context::Owner::browser) limits.buffer_bytes = 1 << 30; // GL states no limit.
        // Two stages share the binding points.
        limits.textures_per_stage = std::min(least({GL_MAX_TEXTURE_IMAGE_UNITS, GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS}),
                                             least({GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS}) / 2);
        limits.uniform_buffers_per_stage =
            std::min(least({GL_MAX_VERTEX_UNIFORM_BLOCKS, GL_MAX_FRAGMENT_UNIFORM_BLOCKS}),
                     least({GL_MAX_UNIFORM_BUFFER_BINDINGS, GL_MAX_COMBINED_UNIFORM_BLOCKS}) / 2);
        limits.color_targets = std::min(least({GL_MAX_DRAW_BUFFERS, GL_MAX_COLOR_ATTACHMENTS}), max_color_targets);
        limits.color_target_bytes = core::unlimited_target_bytes;
        if (offers({never, 46, {"EXT_texture_filter_anisotropic"}}))
            limits.anisotropy = least({GL_MAX_TEXTURE_MAX_ANISOTROPY_EXT});
        if (!gl_.DispatchCompute) return;

        limits.textures_per_stage = std::min(limits.textures_per_stage, least({GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS}));
        limits.uniform_buffers_per_stage =
            std::min(limits.uniform_buffers_per_stage, least({GL_MAX_COMPUTE_UNIFORM_BLOCKS}));
        limits.storage_binding_bytes = std::min<uint64_t>(least({GL_MAX_SHADER_STORAGE_BLOCK_SIZE}), 1 << 30);
        limits.storage_buffers_per_stage =
            least({GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS});
        limits.storage_images_per_stage = least({GL_MAX_COMPUTE_IMAGE_UNIFORMS, GL_MAX_IMAGE_UNITS});
        limits.workgroup_invocations = least({GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS});
        limits.shared_memory_bytes = least({GL_MAX_COMPUTE_SHARED_MEMORY_SIZE});
        for (GLuint axis = 0; axis < 3; ++axis) {
            GLint side = 0;
            gl_.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis, &side);
            limits.workgroup_size[axis] = uint32_t(side);
        }
    }

private:
    /// Firefox takes only whole levels, and drops any other write.
    bool writes_part_of_astc() const {
        constexpr GLenum format = GL_COMPRESSED_RGBA_ASTC_4x4;
        constexpr std::array<std::byte, 16> block{};
        GLuint name = 0;
        gl_.take_error();
        gl_.GenTextures(1, &name);
        gl_.BindTexture(GL_TEXTURE_2D, name);
        gl_.TexStorage2D(GL_TEXTURE_2D, 1, format, 8, 4);
        gl_.CompressedTexSubImage2D(GL_TEXTURE_2D, 0, 4, 0, 4, 4, format, block.size(), block.data());
        gl_.DeleteTextures(1, &name);
        return gl_.take_error() == GL_NO_ERROR;
    }

    bool multisamples(GLenum format) const {
        GLint most = 0;
        gl_.GetInternalformativ(GL_TEXTURE_2D_MULTISAMPLE, format, GL_SAMPLES, 1, &most);
        return most >= 4;
    }

    uint32_t least(std::initializer_list<GLenum> names) const {
        uint32_t value = UINT32_MAX;
        for (const GLenum name : names) value = std::min(value, uint32_t(gl_.integer(name)));
        return value;
    }

    const Context& context_;
    Capabilities& found_;
    Gl& gl_;
    int version_;
    std::vector<std::string_view> extensions_;
    std::string_view suffix_;
};

} // namespace

Result<Capabilities> probe(const Context& context, const Features& disabled) {
    Capabilities found{.adapter = context.known};
    found.gl.load_base(context.loader);
    AdapterInfo& adapter = found.adapter;
    adapter.backend = Backend::gles;
    adapter.driver = found.gl.text(GL_VERSION);

    if (adapter.name.empty()) adapter.name = found.gl.text(GL_RENDERER);
    adapter.type = guess_type(adapter);
    found.is_desktop = !adapter.driver.starts_with("OpenGL ES");

    constexpr std::array beyond_webgl2{Feature::compute, Feature::texture_views, Feature::indirect_draws,
                                       Feature::timestamp_queries, Feature::stencil_reads};
    const bool acts_as_webgl2 =
        context.owner == Context::Owner::verso &&
        std::ranges::all_of(beyond_webgl2, [&](Feature feature) { return disabled.has(feature); });
    found.at_webgl2_level = acts_as_webgl2 || context.owner == Context::Owner::browser;

    Prober prober(context, found);
    // Copies go through framebuffers, so every uncompressed format must be a target.
    if (!prober.offers({32, 43, {"EXT_color_buffer_float"}}))
        return fail(
            ErrorCode::unavailable,
            "{} lacks EXT_color_buffer_float, which Verso needs. Update the driver, or choose another back end.",
            adapter.name);
    prober.find_base_features();
    if (context.owner != Context::Owner::browser) {
        prober.find_diagnostics();
        if (!found.at_webgl2_level) prober.find_shortcuts();
        if (!found.at_webgl2_level && context.owner == Context::Owner::verso) prober.find_features_beyond_webgl2();
    }
    prober.find_limits();
    return found;
}

AdapterType guess_type(const AdapterInfo& adapter) {
    const auto named = [&](auto... parts) { return ((adapter.name.find(parts) != std::string::npos) || ...); };
    if (named("llvmpipe", "softpipe", "SwiftShader", "Basic Render")) return AdapterType::cpu;
    if (named("virgl", "SVGA3D")) return AdapterType::virtual_gpu;
    const bool on_root_bus = adapter.pci_address.empty() || adapter.pci_address.starts_with("0000:00:");
    return named("NVIDIA") || !on_root_bus ? AdapterType::discrete_gpu : AdapterType::integrated_gpu;
}

} // namespace verso::gles
