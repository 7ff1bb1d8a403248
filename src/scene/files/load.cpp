// From a path or bytes to the reader of their format, and what is done to every model after that.
#include <verso/scene/gltf.h>

#include "scene/files/formats.h"
#include "scene/formats/obj.h"
#include "scene/formats/ply.h"
#include "scene/formats/stl.h"
#include "scene/gltf/assets.h"
#include "scene/gltf/gltf.h"
#include "scene/names.h"

#include <numbers>

namespace verso::scene {
namespace {

enum class Accepting : uint8_t { any_format, gltf_alone };

Budget budget_of(const LoadOptions& options) {
    return {options.max_bytes, fmt::format("{} MiB of files and geometry", options.max_bytes >> 20)};
}

/// The shortest turn that takes the axis to +Y. For -Y, it is the half turn around X that undoes OpenCV's axes.
glm::dvec4 turn_upward(Axis up) {
    constexpr double half = std::numbers::sqrt2 / 2;
    const std::array<glm::dvec4, 6> turns{
        {{0, 0, half, half}, {0, 0, 0, 1}, {-half, 0, 0, half}, {0, 0, -half, half}, {1, 0, 0, 0}, {half, 0, 0, half}}};
    return turns.at(size_t(up));
}

void stand_up(Model& model, Axis up) {
    if (up == Axis::y) return;
    for (Node& node : model.nodes)
        if (!node.parent) node.parent = uint32_t(model.nodes.size());
    model.nodes.push_back({.name = "up", .transform = {.rotation = turn_upward(up)}});
}

Model read_plain(ModelFormat format, Import import) {
    if (format == ModelFormat::obj) read_obj(import);
    if (format == ModelFormat::ply) read_ply(import);
    if (format == ModelFormat::text_stl) read_text_stl(import);
    if (format == ModelFormat::binary_stl) read_binary_stl(import);
    return import.finish();
}

Model read_any(Bytes file, const std::string& path, const LoadOptions& options, Accepting accepting, Budget budget) {
    if (options.point_size != 0 && !(options.point_size >= 1 && options.point_size <= max_point_size))
        refuse(ErrorCode::invalid_argument, "the point size is {}; give 1 to {} pixels", options.point_size,
               max_point_size);
    const AssetFolders folders =
        path.empty() ? AssetFolders{options.asset_root, options.asset_root} : folders_of(path, options.asset_root);
    const ModelFormat format = accepting == Accepting::gltf_alone ? ModelFormat::gltf : format_of(file, path);
    Model model = format == ModelFormat::gltf ? gltf::read_model(file, folders, std::move(budget), options.variant)
                                              : read_plain(format, {file, folders, std::move(budget), options.threads});
    if (format != ModelFormat::gltf) find_variant(model, options.variant); // It has none.

    const float point_size = options.point_size != 0 ? options.point_size : format == ModelFormat::gltf ? 1 : 3;
    for (Mesh& mesh : model.meshes)
        for (Primitive& primitive : mesh.primitives) primitive.point_size = point_size;
    stand_up(model, options.up);
    if (const Result<void> valid = validate(model); !valid)
        refuse(valid.error().code == ErrorCode::limit_exceeded ? ErrorCode::limit_exceeded : ErrorCode::bad_file, "{}",
               valid.error().message);
    return model;
}

/// Most faults have the same cure. A message that knows a better one gives it after a semicolon.
std::string_view remedy_for(const Exception& refusal) {
    if (std::string_view(refusal.what()).find("; ") != std::string_view::npos) return {};
    if (refusal.code() == ErrorCode::limit_exceeded) return "; split or simplify it";
    return refusal.code() == ErrorCode::bad_file ? "; fetch or export it again" : "";
}

template <class Read>
auto catch_refusals(const std::string& name, const Read& read) -> Result<decltype(read())> {
    try {
        return read();
    } catch (const Exception& refusal) {
        return fail(refusal.code(), "{}: {}{}", name, refusal.what(), remedy_for(refusal));
    } catch (const std::bad_alloc&) {
        return fail(ErrorCode::out_of_memory, "{}: there is not enough memory to load it; free some, or simplify it",
                    name);
    } catch (const std::length_error&) { // Draco believes the counts in its data.
        return fail(ErrorCode::bad_file, "{}: its compressed data claims an impossible size; fetch or export it again",
                    name);
    }
}

template <class Read>
Result<Model> named_model(const std::string& name, const Read& read) {
    Result<Model> model = catch_refusals(name, read);
    if (model) model->name = name;
    return model;
}

Result<Model> load(const std::string& path, const LoadOptions& options, Accepting accepting) {
    return named_model(quote(path), [&] {
        Budget budget = budget_of(options);
        const std::vector<std::byte> file = read_whole_file(path, "", budget);
        return read_any(file, path, options, accepting, std::move(budget));
    });
}

Result<Model> parse(Bytes file, const LoadOptions& options, Accepting accepting) {
    return named_model(accepting == Accepting::gltf_alone ? "glTF data" : "model data",
                       [&] { return read_any(file, "", options, accepting, budget_of(options)); });
}

Result<std::vector<std::string>> list(const std::string& path, const LoadOptions& options, Accepting accepting) {
    return catch_refusals(quote(path), [&] {
        Budget budget = budget_of(options);
        const std::vector<std::byte> file = gltf::read_json_of(path, budget);
        const AssetFolders folders = folders_of(path, options.asset_root);
        const ModelFormat format = accepting == Accepting::gltf_alone ? ModelFormat::gltf : format_of(file, path);
        if (format == ModelFormat::gltf) return gltf::list_files(file, folders, std::move(budget));
        Import import(file, folders, std::move(budget), options.threads);
        return format == ModelFormat::obj   ? list_obj_files(import)
               : format == ModelFormat::ply ? list_ply_files(import)
                                            : std::vector<std::string>();
    });
}

} // namespace

Result<Model> load_model(const std::string& path, const LoadOptions& options) {
    return load(path, options, Accepting::any_format);
}
Result<Model> load_gltf(const std::string& path, const GltfOptions& options) {
    return load(path, options, Accepting::gltf_alone);
}

Result<Model> parse_model(Bytes file, const LoadOptions& options) {
    return parse(file, options, Accepting::any_format);
}
Result<Model> parse_gltf(Bytes file, const GltfOptions& options) { return parse(file, options, Accepting::gltf_alone); }

Result<std::vector<std::string>> list_model_files(const std::string& path, const LoadOptions& options) {
    return list(path, options, Accepting::any_format);
}
Result<std::vector<std::string>> list_gltf_files(const std::string& path, const GltfOptions& options) {
    return list(path, options, Accepting::gltf_alone);
}

} // namespace verso::scene
