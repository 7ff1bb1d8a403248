// MTL describes Phong's shading, with some writers' additions for roughness and metal. Writers disagree about most of
// it, so each rule here follows what they mean, where that differs from what the format says.
#include "scene/formats/mtl.h"

#include <verso/image/decode.h>

#include "scene/files/formats.h"
#include "scene/files/text.h"
#include "scene/names.h"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>

namespace verso::scene {
namespace {

using File = MaterialLibrary::File;
using PictureNotes = MaterialLibrary::PictureNotes;

/// What comes before a word that begins with "#", unless that is a number, as in 3ds Max's "Material #25".
std::string_view before_comment(std::string_view text) {
    for (size_t at = text.find('#', 1); at != std::string_view::npos; at = text.find('#', at + 1))
        if (is_blank(text[at - 1]) && text.substr(at + 1, 1).find_first_of("0123456789") != 0)
            return text.substr(0, text.find_last_not_of(" \t", at - 1) + 1);
    return text;
}

/// After an extension, a "#" begins a comment.
std::string_view file_name_in(std::string_view text) {
    const std::string_view before = before_comment(text);
    const size_t dot = before.find_last_of("./\\");
    const std::string_view name = dot != std::string_view::npos && before[dot] == '.' ? before : text;
    return name.size() > 2 && name.starts_with('"') && name.ends_with('"') ? name.substr(1, name.size() - 2) : name;
}

/// A line that names a picture.
struct MapLine {
    std::string name;
    glm::vec2 scale{1}, offset{0};
    float strength = 1;
    bool clamps = false;
};

/// Takes up to three numbers, and keeps the first two.
void read_pair(Lines& line, glm::vec2& pair) {
    for (int index = 0; index < 3; ++index) {
        const char* start = line.position();
        const std::optional<double> value = parse_number(line.word());
        if (!value || !line.has_word()) return line.go_back_to(start);
        if (index < 2 && std::isfinite(float(*value))) pair[index] = float(*value);
    }
}

MapLine read_map_line(Lines& line, const File& file) {
    constexpr std::array<std::string_view, 8> with_one_word{"-blendu", "-blendv",  "-boost", "-cc",
                                                            "-texres", "-imfchan", "-type",  "-colorspace"};
    MapLine map;
    while (true) {
        const char* start = line.position();
        const std::string_view option = line.word();
        glm::vec2 pair(1);
        if (option == "-s" || option == "-o") {
            read_pair(line, option == "-s" ? map.scale : map.offset);
        } else if (option == "-bm" || option == "-mm" || option == "-t") {
            read_pair(line, pair);
            if (option == "-bm") map.strength = pair.x;
        } else if (option == "-clamp") {
            map.clamps = line.word() == "on";
        } else if (std::ranges::count(with_one_word, option) != 0) {
            line.word();
        } else {
            line.go_back_to(start);
            break;
        }
    }
    const std::string_view name = file_name_in(line.rest());
    // Exporters write a folder alone for a picture that has no file.
    if (name.empty() || name == "." || name.ends_with('/') || name.ends_with('\\')) return {};
    const bool is_relative = !name.starts_with('/') && name.find(':') == std::string_view::npos;
    map.name = (is_relative ? file.folder : "") + std::string(name);
    return map;
}

bool is_map(std::string_view keyword) {
    return spells(keyword.substr(0, 4), "map_") || spells(keyword, "bump") || spells(keyword, "norm") ||
           spells(keyword, "disp") || spells(keyword, "refl") || spells(keyword, "decal");
}

/// Where a map holds what is wanted in a channel: in green, as any gray picture does, or for a cutout in its own alpha.
size_t channel_of_value(const Image& image, size_t wanted) {
    for (size_t alpha = 3; wanted == 3 && alpha < image.bytes.size(); alpha += 4)
        if (image.bytes[alpha] != std::byte(255)) return 3;
    return 1;
}

/// Near 0 for a map of heights, and near 127 for one of normals.
double mean_blue_over_red(const Image& image) {
    int64_t sum = 0;
    for (size_t red = 0; red < image.bytes.size(); red += 4) sum += int(image.bytes[red + 2]) - int(image.bytes[red]);
    return 4 * double(sum) / double(image.bytes.size());
}

class MaterialReader {
public:
    MaterialReader(Import& import, const File& file, PictureNotes& notes)
        : import_(import), file_(file), notes_(notes) {}

    Material read(std::string_view name, std::string_view lines, MaterialLibrary::Attributes attributes) {
        name_ = quote(name);
        for (Lines line(file_.text, lines); line.next();) {
            const std::string keyword = ascii_lower(line.word());
            if (is_map(keyword)) {
                if (MapLine map = read_map_line(line, file_); !map.name.empty()) maps_[keyword] = std::move(map);
                continue;
            }
            std::vector<float> numbers;
            while (numbers.size() < 3 && line.has_value())
                if (const std::optional<double> value = parse_number(line.word());
                    value && std::isfinite(float(*value)))
                    numbers.push_back(std::max(float(*value), 0.0f));
            if (numbers.empty()) continue;
            numbers.resize(3, float(numbers[0]));
            values_[keyword] = {numbers[0], numbers[1], numbers[2]};
        }

        if (!attributes.uvs && !maps_.empty()) {
            import_.warnings.add("uvs", "it has no texture coordinates, so its materials' maps are left out");
            maps_.clear();
        }

        Material material = plain_material(attributes.colors);
        material.name = to_utf8(name);
        read_color(material);
        read_finish(material);
        read_normals(material);
        read_alpha(material);
        return material;
    }

private:
    std::optional<float> number(const std::string& keyword) const {
        const auto found = values_.find(keyword);
        return found == values_.end() ? std::nullopt : std::optional(found->second.x);
    }

    /// Blender writes linear light, and the others what a screen shows. Emission past white can only be linear.
    std::optional<glm::vec3> color(const std::string& keyword) const {
        const auto found = values_.find(keyword);
        if (found == values_.end()) return std::nullopt;
        glm::vec4 color(found->second, 1);
        const bool is_lamp = keyword == "ke" && std::max({color.r, color.g, color.b}) > 1;
        if (!file_.is_from_blender && !is_lamp) make_linear({&color, 1});
        return color;
    }

    std::optional<TextureMap> map(const std::string& keyword) {
        const auto found = maps_.find(keyword);
        if (found == maps_.end()) return std::nullopt;
        const MapLine& line = found->second;
        const Wrap wrap = line.clamps ? Wrap::clamp : Wrap::repeat;
        // The file measures from a picture's bottom, and the model from its top.
        return TextureMap{import_.add_picture({line.name, fmt::format("the {} of material {}", keyword, name_)}),
                          {.wrap_u = wrap, .wrap_v = wrap},
                          {.offset = {line.offset.x, 1 - line.scale.y - line.offset.y}, .scale = line.scale}};
    }

    /// A map takes its color's place. Writers leave that color black, gray or the picture's mean.
    void read_color(Material& material) {
        if (const auto diffuse = color("kd")) material.base_color = {glm::min(*diffuse, 1.0f), 1};
        material.map(Map::base_color) = map("map_kd");
        if (material.map(Map::base_color)) material.base_color = glm::vec4(1);
        material.emissive = color("ke").value_or(glm::vec3(0));
        material.map(Map::emissive) = map("map_ke");
        if (material.map(Map::emissive)) material.emissive = glm::vec3(1);
    }

    void read_finish(Material& material) {
        if (const auto exponent = number("ns"))
            material.roughness = file_.is_from_blender ? 1 - std::sqrt(std::min(*exponent / 1000, 1.0f))
                                                       : std::sqrt(std::sqrt(2 / (*exponent + 2)));
        if (const auto shine = values_.find("ks"); shine != values_.end() && !number("pr") && !maps_.contains("map_ks"))
            material.specular = std::min(2 * std::max({shine->second.r, shine->second.g, shine->second.b}), 1.0f);
        material.roughness = std::min(number("pr").value_or(material.roughness), 1.0f);
        material.metallic = std::min(number("pm").value_or(0), 1.0f);
        material.clearcoat = std::min(number("pc").value_or(0), 1.0f);
        material.clearcoat_roughness = std::min(number("pcr").value_or(0), 1.0f);

        std::optional<TextureMap> roughness = map("map_pr"), metal = map("map_pm");
        if (roughness) material.roughness = 1;
        if (metal) material.metallic = 1;
        if (roughness && (metal || material.metallic != 0)) roughness->picture = pack(roughness, metal, 2);
        if (metal && !roughness) metal->picture = pack(std::nullopt, metal, 2);
        material.map(Map::metallic_roughness) = roughness ? roughness : metal;
    }

    /// A bump map holds heights, but Blender puts normal maps there too.
    void read_normals(Material& material) {
        const std::string keyword = maps_.contains("norm") || !file_.is_from_blender ? "norm" : "map_bump";
        if (const std::optional<TextureMap> normals = map(keyword);
            normals && (keyword == "norm" || !is_gray(*normals))) {
            material.map(Map::normal) = normals;
            material.normal_scale = maps_.at(keyword).strength;
        } else if (maps_.contains("bump") || maps_.contains("map_bump")) {
            import_.warnings.add("bump", fmt::format("the bump map of material {} is left out", name_));
        }
    }

    bool is_gray(const TextureMap& map) {
        const auto [entry, is_new] = notes_.is_gray.try_emplace(map.picture);
        if (is_new) entry->second = mean_blue_over_red(pixels_of(map)) < 32;
        return entry->second;
    }

    /// Some writers give 0 for `d` or 1 for `Tr` throughout, and none means an invisible model.
    void read_alpha(Material& material) {
        const float alpha = number("d").value_or(1 - number("tr").value_or(0));
        if (alpha > 0 && alpha < 1) material.base_color.a = alpha;
        std::optional<TextureMap>& base = material.map(Map::base_color);
        const std::optional<TextureMap> cutout = map("map_d");
        if (cutout && (!base || base->picture != cutout->picture)) {
            const uint32_t picture = pack(base, cutout, 3);
            if (!base) base = cutout;
            base->picture = picture;
        }
        if (cutout || material.base_color.a < 1) material.alpha_mode = AlphaMode::blend;
    }

    /// White where there is no map.
    Image pixels_of(const std::optional<TextureMap>& map) {
        if (!map) return {{1, 1}, Format::rgba8, std::vector(4, std::byte(255))};
        const Picture& picture = import_.model.pictures[map->picture];
        const DecodeOptions options{.name = picture.name, .deep = DeepSamples::bytes};
        const Size size = describe_texture(picture.file, options).value().size;
        import_.budget.require(image_bytes(Format::rgba8, size), 2, picture.name);
        Image image = decode_image(picture.file, options).value();
        if (image.format != Format::rgba8 && image.format != Format::rgba8_srgb)
            refuse(ErrorCode::bad_file, "{} holds {}; save it as a PNG", picture.name, name_of(image.format));
        return image;
    }

    /// A model keeps in one picture what MTL keeps in two. Adds a copy of `first` that has `second` in one channel.
    uint32_t pack(const std::optional<TextureMap>& first, const std::optional<TextureMap>& second, uint32_t channel) {
        const std::array key{first ? first->picture : UINT32_MAX, second ? second->picture : UINT32_MAX, channel};
        if (const auto known = notes_.packed.find(key); known != notes_.packed.end()) return known->second;
        const Image under = pixels_of(first), over = pixels_of(second);
        const Size size{std::max(under.size.width, over.size.width), std::max(under.size.height, over.size.height)};
        import_.budget.spend(image_bytes(Format::rgba8, size), 1, "material " + name_);

        Image both{size, Format::rgba8, std::vector<std::byte>(image_bytes(Format::rgba8, size))};
        const size_t value = channel_of_value(over, channel);
        const auto texel_of = [&](const Image& image, size_t x, size_t y) {
            return &image.bytes[4 * (y * image.size.height / size.height * image.size.width +
                                     x * image.size.width / size.width)];
        };
        for (size_t y = 0, at = 0; y < size.height; ++y)
            for (size_t x = 0; x < size.width; ++x, at += 4) {
                std::copy_n(texel_of(under, x, y), 4, &both.bytes[at]);
                both.bytes[at + channel] = texel_of(over, x, y)[value];
            }
        import_.model.pictures.push_back({.name = "the maps of material " + name_, .pixels = std::move(both)});
        return notes_.packed[key] = uint32_t(import_.model.pictures.size() - 1);
    }

    Import& import_;
    const File& file_;
    PictureNotes& notes_;
    std::string name_;
    std::map<std::string, glm::vec3> values_; ///< By keyword, in lower case.
    std::map<std::string, MapLine> maps_;
};

/// Otherwise the only sign would be that none of its materials is found.
void refuse_unless_text(Bytes library, std::string_view name) {
    if (is_lfs_pointer(library))
        refuse(ErrorCode::bad_file, "{} is a Git LFS pointer; run `git lfs pull`", quote(name));
    if (as_text(library).starts_with("\xff\xfe") || as_text(library).starts_with("\xfe\xff"))
        refuse(ErrorCode::bad_file, "{} is text in UTF-16; save it as UTF-8", quote(name));
}

constexpr size_t most_libraries = 1024, most_materials = 250'000;

} // namespace

void MaterialLibrary::add_libraries(std::string_view names) {
    // Blanks may part several names, or lie within one.
    std::string lower = ascii_lower(names);
    std::ranges::replace(lower, '\t', ' ');
    for (size_t start = 0; start < names.size() && (start == 0 || names[start] != '#');) {
        const size_t ending = lower.find(".mtl ", start), end = ending == std::string::npos ? names.size() : ending + 4;
        add_library(file_name_in(names.substr(start, end - start)));
        start = std::min(lower.find_first_not_of(' ', end), names.size());
    }
}

void MaterialLibrary::add_library(std::string_view name) {
    if (!named_.insert(name).second) return;
    if (named_.size() > most_libraries)
        refuse(ErrorCode::limit_exceeded, "it names more than the limit of {} material libraries", most_libraries);
    import_.warnings.tolerate("a library of materials", [&] {
        std::string path = import_.finder.find({name, "mtllib"});
        std::vector<std::byte> bytes = read_whole_file(path, "mtllib " + quote(name), import_.budget);
        refuse_unless_text(bytes, name);
        const Text text(as_text(bytes));
        const bool is_from_blender = text.all().starts_with("# Blender");
        const File& file =
            files_.emplace_back(File{std::move(bytes), text, std::move(path),
                                     std::string(name.substr(0, name.find_last_of("/\\") + 1)), is_from_blender});
        std::string_view* open = nullptr; // The last definition's lines, which end where the next one begins.
        for (Lines line(file.text, file.text.all()); line.next();) {
            const std::string_view keyword = line.word();
            if (!spells(keyword, "newmtl")) continue;
            if (open != nullptr) *open = open->substr(0, size_t(keyword.data() - open->data()));
            if (definitions_.size() == most_materials)
                refuse(ErrorCode::limit_exceeded, "it has more than the limit of {} materials", most_materials);
            const std::string material = to_utf8(line.rest());
            Definition& definition = definitions_[material] = {&file, line.following()};
            Definition*& bare =
                by_bare_name_.try_emplace(std::string(before_comment(material)), &definition).first->second;
            if (bare != &definition) bare = nullptr;
            open = &definition.lines;
        }
    });
}

MaterialLibrary::Definition* MaterialLibrary::find(std::string_view name) {
    const std::string whole = to_utf8(name);
    if (const auto found = definitions_.find(whole); found != definitions_.end()) return &found->second;
    const auto found = by_bare_name_.find(std::string(before_comment(whole)));
    return found == by_bare_name_.end() ? nullptr : found->second;
}

uint32_t MaterialLibrary::index_of(std::string_view name, Attributes attributes) {
    Definition* definition = find(name);
    if (definition == nullptr) {
        if (!name.empty() && !files_.empty())
            import_.warnings.add("material",
                                 fmt::format("no library has the material {}, so it is plain", quote(name)));
        if (!plain_) plain_ = import_.add_plain_material(attributes.colors);
        return *plain_;
    }
    auto& [file, lines, index] = *definition;
    if (index) return *index;
    import_.model.materials.push_back(MaterialReader(import_, *file, notes_).read(name, lines, attributes));
    return index.emplace(uint32_t(import_.model.materials.size() - 1));
}

std::vector<std::string> MaterialLibrary::list_files() {
    std::vector<std::string> paths;
    for (const File& file : files_) {
        paths.push_back(file.path);
        for (Lines line(file.text, file.text.all()); line.next();)
            if (is_map(line.word()))
                flaw_in([&] { paths.push_back(import_.finder.find({read_map_line(line, file).name, "a map"})); });
    }
    return paths;
}

} // namespace verso::scene
