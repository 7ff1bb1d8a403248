#include "scene/formats/stl.h"

#include "base/large_vectors.h"
#include "scene/boxes.h"
#include "scene/files/text.h"
#include "scene/formats/lines.h"

#include <bit>

namespace verso::scene {
namespace {

constexpr size_t count_at = 80, header_bytes = 84, triangle_bytes = 50;

uint32_t stated_count(Bytes file) {
    uint32_t count = 0;
    std::memcpy(&count, &file[count_at], sizeof count);
    return count;
}

/// Gives equal corners one vertex, which the device then shades once and not six times. It remembers only recent ones:
/// those are nearly all that there are, and their table stays in the cache.
class CornerMerger {
public:
    explicit CornerMerger(size_t corners)
        : recent_(std::min<size_t>(std::bit_ceil(corners + 1), 1 << 16), {{}, unused}) {
        reserve_large(positions, corners / 4);
    }

    uint32_t index_of(const glm::vec3& position) {
        const auto bits = std::bit_cast<std::array<uint32_t, 3>>(position);
        const uint64_t hash =
            bits[0] * 0x9e3779b97f4a7c15u + bits[1] * 0xc2b2ae3d27d4eb4fu + bits[2] * 0x165667b19e3779f9u;
        Entry& entry = recent_[hash >> 48 & (recent_.size() - 1)];
        // Comparing the arrays would call memcmp.
        const uint32_t difference = (entry.bits[0] ^ bits[0]) | (entry.bits[1] ^ bits[1]) | (entry.bits[2] ^ bits[2]);
        if (difference != 0 || entry.index == unused) {
            entry = {bits, uint32_t(positions.size())};
            positions.push_back(position);
        }
        return entry.index;
    }

    std::vector<glm::vec3> positions;

private:
    static constexpr uint32_t unused = UINT32_MAX;
    struct Entry {
        std::array<uint32_t, 3> bits;
        uint32_t index;
    };
    std::vector<Entry> recent_;
};

constexpr size_t corner_bytes = sizeof(glm::vec3) + sizeof(uint32_t);

std::vector<uint32_t>& add_solid(Import& import, std::string_view name, uint32_t first_triangle = 0) {
    const uint32_t node = import.add_node(name);
    std::vector<Primitive>& primitives = import.model.meshes[node].primitives;
    return primitives.emplace_back(Primitive{.material = 0, .runs = {{0, first_triangle}}}).indices;
}

/// What one piece of the text holds. A facet may begin in one piece and end in the next.
struct Piece {
    struct Mark {
        enum class Kind : uint8_t { solid, end_of_loop, end_of_solid } kind;
        uint32_t corners_before;
        const char* after; ///< Just past its keyword.
    };
    std::vector<glm::vec3> corners; ///< Measured from the origin that it was read with.
    Bounds bounds;
    std::vector<Mark> marks;
};

constexpr size_t longest_name = 256;

/// A solid's name may hold any word. It runs to the line's end, unless the facets are on that line too.
void skip_name(Lines& line) {
    constexpr size_t facet_start = 128; // Room for "facet normal" and its numbers.
    if (line.peek(longest_name + facet_start).find("outer loop") == std::string_view::npos) line.rest();
}

Piece read_piece(Lines lines, const glm::dvec3& origin) {
    using enum Piece::Mark::Kind;
    Piece piece;
    while (lines.next()) {
        for (std::string_view word = lines.word(); !word.empty(); word = lines.word()) {
            const auto corners = uint32_t(piece.corners.size());
            if (spells(word, "vertex")) {
                const glm::dvec3 corner{lines.number(), lines.number(), lines.number()};
                piece.bounds.add(corner);
                piece.corners.emplace_back(corner - origin);
            } else if (spells(word, "endloop")) {
                piece.marks.push_back({end_of_loop, corners, lines.position()});
            } else if (spells(word, "solid") || spells(word, "endsolid")) {
                piece.marks.push_back({spells(word, "solid") ? solid : end_of_solid, corners, lines.position()});
                skip_name(lines);
            }
        }
    }
    return piece;
}

std::string_view name_at(const Text& text, const char* start) {
    const std::string_view after = text.all().substr(size_t(start - text.all().data()), longest_name);
    Lines line(text, after.substr(0, std::min(after.find(text.line_end()), after.find("facet normal"))));
    return line.next() ? line.rest() : "";
}

} // namespace

bool has_binary_stl_length(Bytes file) {
    return file.size() >= header_bytes && (file.size() - header_bytes) % triangle_bytes == 0;
}

bool is_whole_binary_stl(Bytes file) {
    if (file.size() < header_bytes || stated_count(file) != (file.size() - header_bytes) / triangle_bytes) return false;
    return stated_count(file) != 0 || file.size() == header_bytes; // Some writers add a few bytes.
}

void read_binary_stl(Import& import) {
    const Bytes file = import.file;
    if (file.size() < header_bytes) refuse(ErrorCode::bad_file, "it is cut short: it has only {} bytes", file.size());
    const size_t stated = stated_count(file), present = (file.size() - header_bytes) / triangle_bytes;
    // A writer that streams cannot go back to fill in the count.
    const bool is_uncounted = has_binary_stl_length(file) && (stated == 0 || stated == UINT32_MAX);
    if (stated > present && !is_uncounted)
        refuse(ErrorCode::bad_file, "it is cut short: it has {} of its {} triangles", present, stated);
    const size_t count = is_uncounted ? present : stated;
    if (stated != present)
        import.warnings.add("count", fmt::format("its header says {} triangles, and it has room for {}; {} are read",
                                                 stated, present, count));

    import.spend(3 * uint64_t(count), corner_bytes, "its list of corners");
    import.add_plain_material(false);
    CornerMerger merger(3 * count);
    std::vector<uint32_t>& indices = add_solid(import, "");
    reserve_large(indices, 3 * count);
    for (size_t triangle = 0; triangle < count; ++triangle) {
        std::array<glm::vec3, 3> corners;
        std::memcpy(corners.data(), &file[header_bytes + triangle * triangle_bytes + sizeof(glm::vec3)],
                    sizeof corners);
        for (const glm::vec3& corner : corners) indices.push_back(merger.index_of(corner));
    }
    import.model.vertices.push_back({.positions = std::move(merger.positions)});
}

void read_text_stl(Import& import) {
    using enum Piece::Mark::Kind;
    const Text text(as_text(import.file));
    import.budget.require(text.all().size(), 1, "reading its text"); // The pieces take about as much memory.
    const std::vector<std::string_view> parts = text.cut(text.all());
    std::vector<Piece> pieces(parts.size());
    const auto read_from = [&](const glm::dvec3& origin) {
        import.in_parallel(parts.size(),
                           [&](size_t index) { pieces[index] = read_piece({text, parts[index]}, origin); });
    };
    read_from({});

    size_t count = 0;
    Bounds all;
    for (const Piece& piece : pieces) {
        count += piece.corners.size();
        all = merged(all, piece.bounds);
    }
    // Few files lie so far out. Keeping doubles for their sake would make all the others take twice as long.
    if (const glm::dvec3 origin = import.choose_origin(all); origin != glm::dvec3(0)) read_from(origin);
    import.spend(count, corner_bytes, "its list of corners");
    import.add_plain_material(false);
    CornerMerger merger(count);
    std::vector<uint32_t> loop, *indices = nullptr;
    std::string_view name;
    uint32_t triangles = 0;
    bool is_closed = false;
    for (const Piece& piece : pieces) {
        size_t next = 0;
        const auto take_corners = [&](size_t end) {
            for (; next < end; ++next) loop.push_back(merger.index_of(piece.corners[next]));
        };
        for (const Piece::Mark& mark : piece.marks) {
            take_corners(mark.corners_before);
            is_closed = mark.kind == end_of_solid;
            if (mark.kind == solid) name = name_at(text, mark.after), indices = nullptr;
            if (mark.kind != end_of_loop && loop.empty()) continue;
            if (mark.kind != end_of_loop || loop.size() != 3)
                refuse(ErrorCode::bad_file, "{} comes after {} vertices, where a facet has 3 and then \"endloop\"",
                       text.place_of(mark.after), loop.size());
            if (indices == nullptr) indices = &add_solid(import, name, triangles);
            if (triangles == 0) reserve_large(*indices, count); // Most files have one solid.
            ++triangles;
            for (const uint32_t index : loop) indices->push_back(index);
            loop.clear();
        }
        take_corners(piece.corners.size());
    }
    if (!loop.empty()) refuse(ErrorCode::bad_file, "it is cut short within a facet");
    if (!is_closed) import.warnings.add("end", "it does not end with \"endsolid\", and may be cut short");
    import.model.vertices.push_back({.positions = std::move(merger.positions)});
}

} // namespace verso::scene
