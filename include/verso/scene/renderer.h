// Draws models on any device: glTF's materials under image-based and punctual light, into a multisampled half-float
// target, and then through a tone map. Use a renderer and its scenes from one thread at a time.
#pragma once

#include <verso/base/api.h>
#include <verso/core/device.h>
#include <verso/kit/environment_maps.h>
#include <verso/kit/picker.h>
#include <verso/scene/lighting.h>
#include <verso/scene/outputs.h>
#include <verso/scene/scene.h>

#include <functional>
#include <memory>

namespace verso::scene {

enum class Tonemap : uint8_t {
    neutral, ///< Khronos PBR Neutral, which keeps base colors as they were authored.
    aces,    ///< Hill's fit of the ACES film curve, after dividing by 0.6, and then a gamma of 2.2.
    none,    ///< Only clamps.
};

enum class Background : uint8_t { transparent, sky, color };

struct View {
    Camera camera{};
    Size size{1024, 1024};
    Outputs outputs{};
    Background background = Background::transparent;
    glm::vec3 background_color{0}; ///< sRGB from 0 to 1, which neither exposure nor the tone map touches.
    float exposure = 0;            ///< In stops.
    Tonemap tonemap = Tonemap::neutral;
    bool linear = false;    ///< Gives color as exposed linear light, with no tone map.
    uint32_t highlight = 0; ///< The id of a node to tint.
    Lighting lighting{};
};

constexpr uint32_t max_view_side = 32768;
constexpr uint64_t max_view_pixels = uint64_t(1) << 28;

/// Of all the views of a batch.
constexpr uint64_t max_batch_pixels = 4'000'000'000;

/// Whether they agree in `size`, `outputs` and `linear`, as those of a batch must.
VERSO_API bool can_share_batch(const View& a, const View& b);
/// For cutting up a long sequence: enough views of this size to keep a device busy, and few enough to come back soon.
VERSO_API uint32_t good_batch_size(Size view);

/// Views of one scene that are drawn together, which is much quicker for small ones. Each gets the bytes that it would
/// get alone.
struct Batch {
    std::span<const View> views{};
    /// One for each view, of the scene's first object. Without any, all show its own pose.
    std::span<const Pose> poses{};
    /// In place of `poses`, for more than are worth keeping. It is asked for each view in turn, and its answer need
    /// last only until the next.
    std::function<const Pose&(size_t view)> pose_of{};
    /// Likewise, each view's own copy of the scene, in which objects may be placed, posed and hidden otherwise.
    std::function<const Scene&(size_t view)> scene_of{};
};

/// A view's pictures on the device, until the renderer's next call.
struct DrawnView {
    TextureHandle color{};    ///< As `Frame::color`.
    TextureHandle radiance{}; ///< Linear light before exposure, for an ExposureMeter, if the view asks for it.
    PickFrame pick{};         ///< For a Picker, if the view asks for ids.
};

struct RendererState;

struct RendererOptions {
    uint32_t samples = 4;                           ///< 1 or 4. Only color is antialiased.
    uint32_t threads = 0;                           ///< For decoding textures. 0 is all that the process may use.
    uint32_t tile_side = 4096;                      ///< Lowered to the device's texture limit.
    uint64_t max_texture_bytes = uint64_t(8) << 30; ///< Of one model's decoded textures, without their mips.
};

class VERSO_API Renderer {
public:
    /// The device needs Feature::float_targets, and must outlive the renderer and its scenes, unmoved.
    static Result<Renderer> create(Device& device, const RendererOptions& options = {});
    Renderer(Renderer&& other) noexcept;
    Renderer& operator=(Renderer&& other) noexcept;
    ~Renderer();

    /// Replaces the environment of the views that name none, which is the built-in studio at first.
    Result<void> set_environment(const EnvironmentMaps& maps);

    /// Validates the model, decodes its textures and makes its pipelines. It is the scene's one object, whose id is 1.
    /// Textures past the device's limit are halved until they fit.
    Result<Scene> upload(Model model);

    /// Draws a view and starts reading it. One larger than a tile is drawn in several, waiting for all but the last.
    /// `busy` means that earlier frames hold the staging budget: finish one and ask again.
    Result<PendingFrame> submit(const Scene& scene, const View& view);
    /// Submits and finishes.
    Result<Frame> render(const Scene& scene, const View& view);
    /// Draws a view and leaves it on the device, for a window, a capture stream or a picker. It must fit in a texture.
    Result<DrawnView> draw(const Scene& scene, const View& view);

    // The same three for many views. A batch that the device cannot hold at once is cut into several atlases.

    Result<PendingFrame> submit_batch(const Scene& scene, const Batch& batch);
    Result<Frame> render_batch(const Scene& scene, const Batch& batch);
    Result<std::vector<DrawnAtlas>> draw_batch(const Scene& scene, const Batch& batch);

    /// The exposure, in stops, that brings what the view shows to middle gray. It waits for the device.
    Result<float> meter(const Scene& scene, const View& view);

private:
    explicit Renderer(std::unique_ptr<RendererState> state);

    std::unique_ptr<RendererState> state_;
};

} // namespace verso::scene
