#include "scene/formats/ply_body.h"

#include "base/large_vectors.h"
#include "scene/names.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace verso::scene::ply {
namespace {

[[noreturn]] void refuse_as_cut_short(const Element& element, uint64_t whole_records) {
    refuse(ErrorCode::bad_file, "it is cut short: it has {} of its {} {} records", whole_records, element.count,
           quote(element.name));
}

/// The values of one record after another. A line holds one record.
class TextValues {
public:
    explicit TextValues(Lines& line) : line_(line) {}

    double next(Type type) {
        const char* start = line_.position();
        if (int64_t whole = 0;
            type < Type::float32 && line_.has_word() && line_.take(whole) && line_.is_between_words())
            return double(whole);
        line_.go_back_to(start);
        return line_.number();
    }
    /// Some write the bits as a whole number even where they declare a float. With no alpha, that float is tiny.
    uint32_t next_bits(Type type) {
        const double value = next(type);
        if (std::isnan(value)) line_.reject("has a packed color that its text has lost: save the file as binary");
        const bool is_whole = value == std::trunc(value) && value >= INT32_MIN && value <= UINT32_MAX;
        return is_whole ? uint32_t(int64_t(value)) : std::bit_cast<uint32_t>(float(value));
    }
    /// Some writers declare a list and then leave it out.
    double next_count(Type type) { return line_.has_word() ? next(type) : 0; }
    std::string place() const { return line_.place(); }

private:
    Lines& line_;
};

class BinaryValues {
public:
    BinaryValues(std::string_view body, Encoding encoding) : left_(body), swaps_(encoding == Encoding::big_endian) {}

    void begin(const Element& element, uint64_t record) { element_ = &element, record_ = record; }

    double next(Type type) {
        switch (type) {
        case Type::int8: return take<int8_t>();
        case Type::uint8: return take<uint8_t>();
        case Type::int16: return take<int16_t>();
        case Type::uint16: return take<uint16_t>();
        case Type::int32: return take<int32_t>();
        case Type::uint32: return take<uint32_t>();
        case Type::float32: return take<float>();
        case Type::int64: return double(take<int64_t>());
        case Type::uint64: return double(take<uint64_t>());
        case Type::float64: break;
        }
        return take<double>();
    }
    uint32_t next_bits(Type) { return take<uint32_t>(); }
    double next_count(Type type) { return next(type); }
    std::string place() const { return fmt::format("{} {}", quote(element_->name), record_); }
    std::string_view left() const { return left_; }

private:
    template <class T>
    T take() {
        if (left_.size() < sizeof(T)) [[unlikely]]
            refuse_as_cut_short(*element_, record_);
        std::array<char, sizeof(T)> bytes;
        std::copy_n(left_.begin(), sizeof(T), bytes.begin());
        left_.remove_prefix(sizeof(T));
        if (swaps_) [[unlikely]]
            std::ranges::reverse(bytes);
        return std::bit_cast<T>(bytes);
    }

    std::string_view left_;
    bool swaps_;
    const Element* element_ = nullptr;
    uint64_t record_ = 0;
};

/// Which of the optional lists an element fills.
struct Layout {
    explicit Layout(const Element& element)
        : normals(element.has({Use::nx, Use::ny, Use::nz})),
          uvs(element.has({Use::u, Use::v})),
          splats(element.has({Use::splat_red, Use::splat_green, Use::splat_blue}) && !element.has({Use::red})),
          packed_colors(element.has({Use::packed_color}) && !element.has({Use::red})),
          colors(splats || packed_colors || element.has({Use::red, Use::green, Use::blue})),
          corner_uvs(element.has({Use::uvs})),
          pictures(element.has({Use::picture})),
          ends(element.has({Use::from, Use::to})),
          color_unit(unit_of(element.find(Use::red))),
          alpha_unit(element.has({Use::alpha}) ? unit_of(element.find(Use::alpha)) : 0) {}

    static float unit_of(const Property* channel) {
        if (channel == nullptr || channel->type == Type::float32 || channel->type == Type::float64) return 1;
        return channel->type == Type::uint16 ? 65535 : 255;
    }

    bool normals, uvs, splats, packed_colors, colors, corner_uvs, pictures, ends;
    float color_unit, alpha_unit; ///< The second is 0 where there is no alpha.
};

/// Reads records of one element. Vertices go to their places in the body, and shapes to the end of a run.
template <class Values>
class RecordReader {
public:
    RecordReader(Values& values, const Element& element, Body& body, Shapes& run)
        : values_(values), element_(element), layout_(element), body_(body), run_(run) {}

    void read(uint64_t record) {
        const size_t first_corner = run_.corners.size();
        uvs_.clear();
        for (const Property& property : element_.properties) {
            if (property.is_list())
                read_list(property);
            else if (property.use == Use::packed_color)
                packed_color_ = values_.next_bits(property.type);
            else
                scalars_[size_t(property.use)] = values_.next(property.type);
        }
        if (element_.kind == Element::Kind::vertex) store_vertex(record);
        if (element_.kind == Element::Kind::face) store_face(run_.corners.size() - first_corner);
        if (element_.kind == Element::Kind::edge && layout_.ends)
            run_.edges.insert(run_.edges.end(), {checked_index(scalar(Use::from)), checked_index(scalar(Use::to))});
    }

private:
    double scalar(Use use) const { return scalars_[size_t(use)]; }

    uint32_t checked_index(double index) const {
        if (!(index >= 0 && index < double(body_.positions.size()))) [[unlikely]]
            refuse(ErrorCode::bad_file, "{} refers to vertex {}, but there are {}, counted from 0", values_.place(),
                   index, body_.positions.size());
        return uint32_t(index);
    }

    void read_list(const Property& property) {
        const double length = values_.next_count(property.count_type);
        if (!(length >= 0 && length <= UINT32_MAX))
            refuse(ErrorCode::bad_file, "{} has a list of {} items", values_.place(), length);
        const auto count = uint32_t(length);
        if (property.use == Use::corners && element_.kind == Element::Kind::strips) return read_strips(property, count);
        const bool are_corners = property.use == Use::corners && element_.kind == Element::Kind::face;
        for (uint32_t item = 0; item < count; ++item) {
            const double value = values_.next(property.type);
            if (are_corners) run_.corners.push_back(checked_index(value));
            if (property.use == Use::uvs) uvs_.push_back(float(value));
        }
    }

    /// An index of -1 starts another strip.
    void read_strips(const Property& property, uint32_t count) {
        std::array<uint32_t, 2> last{};
        for (uint32_t item = 0, length = 0; item < count; ++item) {
            const double value = values_.next(property.type);
            length = value == -1 ? 0 : length + 1;
            if (length == 0) continue;
            const uint32_t index = checked_index(value);
            if (length > 2)
                run_.strip_triangles.insert(run_.strip_triangles.end(),
                                            {last[1 - length % 2], last[length % 2], index});
            last = {last[1], index};
        }
    }

    glm::vec4 color() const {
        if (layout_.splats) {
            constexpr float first_harmonic = 0.2820948f;
            const glm::vec3 terms(scalar(Use::splat_red), scalar(Use::splat_green), scalar(Use::splat_blue));
            return {glm::clamp(0.5f + first_harmonic * terms, 0.0f, 1.0f), 1};
        }
        if (layout_.packed_colors)
            return {glm::vec3(glm::uvec3(packed_color_) >> glm::uvec3(16, 8, 0) & 255u) / 255.0f, 1};
        return {glm::vec3(scalar(Use::red), scalar(Use::green), scalar(Use::blue)) / layout_.color_unit,
                layout_.alpha_unit != 0 ? float(scalar(Use::alpha)) / layout_.alpha_unit : 1};
    }

    void store_vertex(uint64_t index) {
        Vertices& vertices = body_.vertices;
        body_.positions[index] = {scalar(Use::x), scalar(Use::y), scalar(Use::z)};
        if (layout_.normals) vertices.normals[index] = {scalar(Use::nx), scalar(Use::ny), scalar(Use::nz)};
        if (layout_.uvs) vertices.uvs[0][index] = {scalar(Use::u), 1 - scalar(Use::v)};
        if (layout_.colors) vertices.colors[index] = color();
    }

    void store_face(size_t size) {
        if (size == 0) return;
        run_.sizes.push_back(uint32_t(size));
        if (layout_.colors) run_.colors.push_back(color());
        if (layout_.pictures) {
            const double picture = scalar(Use::picture); // It is -1 for none.
            run_.pictures.push_back(picture >= 0 && picture < UINT32_MAX ? uint32_t(picture) : UINT32_MAX);
        }
        if (!layout_.corner_uvs) return;
        uvs_.resize(2 * size);
        for (size_t corner = 0; corner < size; ++corner)
            run_.uvs.emplace_back(uvs_[2 * corner], 1 - uvs_[2 * corner + 1]);
    }

    Values& values_;
    const Element& element_;
    Layout layout_;
    Body& body_;
    Shapes& run_;
    std::array<double, scalar_uses> scalars_{};
    uint32_t packed_color_ = 0;
    std::vector<float> uvs_;
};

uint64_t records_of(const Element& element) { return element.properties.empty() ? 0 : element.count; }

/// Believes no count that the body could not hold, and pays for the rest.
Body make_room(Import& import, const Header& header) {
    const Element* vertex = header.find(Element::Kind::vertex);
    if (vertex == nullptr || !vertex->has({Use::x, Use::y}))
        refuse(ErrorCode::bad_file, "its header declares no vertices with an x and a y");
    uint64_t left = header.body.size() + 1; // The last line needs no end.
    for (const Element& element : header.elements) {
        uint64_t least = 0;
        for (const Property& property : element.properties)
            least += header.encoding != Encoding::text   ? size_of(property.count_type)
                     : least == 0 || !property.is_list() ? 2
                                                         : 0;
        if (least != 0 && element.count > left / least)
            refuse(ErrorCode::bad_file, "it is cut short: {} bytes cannot hold its {} {} records", left - 1,
                   element.count, quote(element.name));
        left -= least * records_of(element);
    }

    const Layout layout(*vertex);
    const size_t bytes = sizeof(glm::dvec3) + sizeof(glm::vec3) * (layout.normals ? 2 : 1) +
                         (layout.uvs ? sizeof(glm::vec2) : 0) + (layout.colors ? sizeof(glm::vec4) : 0);
    import.spend(vertex->count, bytes, "its list of vertices");
    if (const Element* face = header.find(Element::Kind::face))
        import.spend(records_of(*face), 4 * sizeof(uint32_t), "its list of faces");
    Body body;
    resize_large(body.positions, vertex->count);
    resize_large(body.vertices.normals, layout.normals ? vertex->count : 0);
    body.vertices.uvs[0].resize(layout.uvs ? vertex->count : 0);
    resize_large(body.vertices.colors, layout.colors ? vertex->count : 0);
    return body;
}

void read_binary(Import& import, const Header& header, Body& body) {
    BinaryValues values(header.body, header.encoding);
    Shapes& run = body.runs.emplace_back();
    for (const Element& element : header.elements) {
        if (element.kind == Element::Kind::face) {
            reserve_large(run.sizes, records_of(element));
            reserve_large(run.corners, 3 * records_of(element));
        }
        RecordReader reader(values, element, body, run);
        for (uint64_t record = 0; record < records_of(element); ++record) {
            values.begin(element, record);
            reader.read(record);
        }
    }
    if (!std::ranges::all_of(values.left(), is_blank))
        import.warnings.add("end", fmt::format("it has {} bytes after its last record", values.left().size()));
}

/// Threads first count their pieces' lines, which tells each what records it has.
void read_text(Import& import, const Text& text, const Header& header, Body& body) {
    const std::vector<std::string_view> pieces = text.cut(header.body);
    std::vector<uint64_t> first_lines(pieces.size() + 1);
    import.in_parallel(pieces.size(), [&](size_t piece) {
        uint64_t count = 0;
        for (Lines lines(text, pieces[piece]); lines.next();) ++count;
        first_lines[piece + 1] = count;
    });
    std::partial_sum(first_lines.begin(), first_lines.end(), first_lines.begin());
    uint64_t spare = first_lines.back();
    for (const Element& element : header.elements) {
        if (records_of(element) > spare) refuse_as_cut_short(element, spare);
        spare -= records_of(element);
    }
    if (spare != 0) import.warnings.add("end", fmt::format("it has {} lines after its last record", spare));

    body.runs.resize(pieces.size());
    import.in_parallel(pieces.size(), [&](size_t piece) {
        Lines lines(text, pieces[piece]);
        TextValues values(lines);
        uint64_t record = first_lines[piece];
        for (const Element& element : header.elements) {
            RecordReader reader(values, element, body, body.runs[piece]);
            for (; record < records_of(element); ++record) {
                if (!lines.next()) return;
                reader.read(record);
            }
            record -= records_of(element);
        }
    });
}

/// Scanners' software often keeps colors of 8 bits in fields of 16, which would be all but black.
void widen_byte_colors(const Element& vertex, std::span<glm::vec4> colors) {
    const Layout layout(vertex);
    const auto is_of_bytes = [](const glm::vec4& color) { return std::max({color.r, color.g, color.b}) < 1.0f / 256; };
    if (layout.color_unit != UINT16_MAX || !std::ranges::all_of(colors, is_of_bytes)) return;
    // An alpha that is too large for a byte stays as it is.
    for (glm::vec4& color : colors)
        color *= glm::vec4(257, 257, 257, layout.alpha_unit == UINT16_MAX && color.a < 1.0f / 256 ? 257 : 1);
}

} // namespace

Body read_body(Import& import, const Text& text, const Header& header) {
    Body body = make_room(import, header);
    if (header.encoding == Encoding::text)
        read_text(import, text, header, body);
    else
        read_binary(import, header, body);
    widen_byte_colors(*header.find(Element::Kind::vertex), body.vertices.colors);
    return body;
}

} // namespace verso::scene::ply
