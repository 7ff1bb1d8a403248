// A first pass counts each piece's vertices. That pays for them, and tells each thread where its own go and what a
// negative index means there.
#include "scene/formats/obj_text.h"

#include "base/large_vectors.h"
#include "scene/files/text.h"
#include "scene/names.h"

#include <algorithm>

namespace verso::scene::obj {
namespace {

using Kind = Statement::Kind;

struct Counts {
    uint64_t positions = 0, uvs = 0, normals = 0, statements = 0;
    uint64_t corners = 0; ///< At most.
    bool has_colors = false;

    void operator+=(const Counts& more) {
        positions += more.positions, uvs += more.uvs, normals += more.normals;
        statements += more.statements, corners += more.corners;
        has_colors = has_colors || more.has_colors;
    }
};

/// Counts the words of any comment too. It has no branch, so that it vectorizes.
uint32_t count_words(std::string_view text) {
    uint32_t count = text.empty() ? 0 : 1;
    for (size_t at = 1; at < text.size(); ++at)
        count += uint32_t(is_blank(text[at - 1])) & uint32_t(!is_blank(text[at]));
    return count;
}

bool is_shape(std::string_view keyword) {
    return keyword == "f" || keyword == "l" || keyword == "p" || keyword == "fo";
}

Counts count_piece(Lines lines) {
    Counts counts;
    while (lines.next()) {
        const std::string_view keyword = lines.word();
        if (keyword == "v") {
            ++counts.positions;
            const std::string_view numbers = counts.has_colors ? "" : lines.rest();
            if (count_words(numbers) >= 6) counts.has_colors = count_words(numbers.substr(0, numbers.find('#'))) >= 6;
        } else if (keyword == "vt") {
            ++counts.uvs;
        } else if (keyword == "vn") {
            ++counts.normals;
        } else if (keyword[0] != '#') {
            ++counts.statements;
            if (is_shape(keyword)) counts.corners += count_words(lines.rest());
        }
    }
    return counts;
}

class PieceReader {
public:
    PieceReader(Lines lines, Counts before, Lists& lists, Run& run)
        : line_(lines), seen_(before), lists_(lists), run_(run) {}

    void read() {
        while (line_.next()) {
            const std::string_view keyword = line_.word();
            if (keyword == "v") {
                read_vertex();
            } else if (keyword == "vt") {
                const double u = line_.number(), v = line_.has_value() ? line_.number() : 0;
                lists_.uvs[seen_.uvs++] = {u, 1 - v};
            } else if (keyword == "vn") {
                lists_.normals[seen_.normals++] = {line_.number(), line_.number(), line_.number()};
            } else if (is_shape(keyword)) {
                read_shape(keyword == "p" ? Kind::points : keyword == "l" ? Kind::line : Kind::face);
            } else {
                read_other(keyword);
            }
        }
    }

private:
    void read_vertex() {
        const uint64_t index = seen_.positions++;
        lists_.positions[index] = {line_.number(), line_.number(), line_.number()};
        if (lists_.colors.empty()) return;
        // One number alone is a weight, which only curves use.
        std::array<double, 3> color{};
        size_t count = 0;
        for (; count < color.size() && line_.has_value(); ++count) color[count] = line_.number();
        lists_.colors[index] = count == 3 ? glm::vec4(color[0], color[1], color[2], 1) : no_color;
    }

    /// A negative index counts back from the last that was given.
    static uint32_t resolve(int64_t index, uint64_t seen, size_t all) {
        const uint64_t place = index < 0 ? seen + uint64_t(index) : uint64_t(index) - 1;
        return place < all ? uint32_t(place) : none;
    }

    uint32_t read_attribute(uint64_t seen, size_t all) {
        int64_t index = 0;
        if (!line_.take(index) || index == 0) return none;
        const uint32_t place = resolve(index, seen, all);
        if (place == none && run_.stray_index == nullptr) run_.stray_index = line_.position();
        return place;
    }

    Corner read_corner() {
        const char* start = line_.position();
        int64_t index = 0;
        const bool has_index = line_.take(index);
        Corner corner{resolve(index, seen_.positions, lists_.positions.size())};
        if (line_.take('/')) corner.uv = read_attribute(seen_.uvs, lists_.uvs.size());
        if (line_.take('/')) corner.normal = read_attribute(seen_.normals, lists_.normals.size());
        if (!has_index || !line_.is_between_words()) [[unlikely]] {
            line_.go_back_to(start);
            line_.reject("has {} where a vertex's index should be", quote(line_.word()));
        }
        if (corner.position == none) [[unlikely]]
            line_.reject("refers to vertex {}, but there are {}, counted from 1", index,
                         index < 0 ? seen_.positions : lists_.positions.size());
        return corner;
    }

    void read_shape(Kind kind) {
        uint32_t count = 0;
        for (; line_.has_value(); ++count) run_.corners.push_back(read_corner());
        run_.statements.push_back({kind, count});
    }

    void read_other(std::string_view keyword) {
        constexpr std::array<std::pair<std::string_view, Kind>, 5> kinds{{{"o", Kind::object},
                                                                          {"g", Kind::group},
                                                                          {"usemtl", Kind::material},
                                                                          {"s", Kind::smoothing},
                                                                          {"mtllib", Kind::library}}};
        if ((keyword == "surf" || keyword == "curv") && run_.curve == nullptr) run_.curve = keyword.data();
        // Skipping one would shift all the vertices after it.
        if (spells(keyword, "v") || spells(keyword, "f"))
            line_.reject("has {}, where OBJ has lower case", quote(keyword));
        for (const auto& [name, kind] : kinds) {
            if (keyword != name) continue;
            run_.statements.push_back({kind, 0});
            run_.texts.push_back(line_.rest());
        }
    }

    Lines line_;
    Counts seen_;
    Lists& lists_;
    Run& run_;
};

} // namespace

std::string_view with_lines_joined(Import& import, std::string& storage) {
    const Text text(as_text(import.file));
    const std::string_view all = text.all();
    if (all.find('\\') == std::string_view::npos) return all;
    bool is_continued = false;
    for (Lines lines(text, all); lines.next();) {
        // A comment or a name may well end in a backslash of its own.
        const std::string_view line = lines.rest(), keyword = line.substr(0, line.find_first_of(" \t"));
        is_continued = line.ends_with('\\') && (is_continued || is_shape(keyword) || keyword.starts_with('v'));
        if (!is_continued) continue;
        if (storage.empty()) {
            import.budget.spend(all.size(), 1, "joining its lines");
            storage = all;
        }
        storage[size_t(&line.back() - all.data())] = ' ';
        if (const auto end = size_t(lines.position() - all.data()); end < all.size()) storage[end] = Text::joint;
    }
    return storage.empty() ? all : storage;
}

Lists read_lists(Import& import, const Text& text) {
    const std::vector<std::string_view> pieces = text.cut(text.all());
    std::vector<Counts> own(pieces.size()), before;
    import.in_parallel(pieces.size(), [&](size_t piece) { own[piece] = count_piece({text, pieces[piece]}); });
    Counts all;
    for (const Counts& counts : own) {
        before.push_back(all);
        all += counts;
    }
    import.spend(all.positions, sizeof(glm::dvec3) + sizeof(glm::vec3) + (all.has_colors ? sizeof(glm::vec4) : 0),
                 "its list of vertices");
    import.spend(all.uvs, sizeof(glm::vec2), "its list of texture coordinates");
    import.spend(all.normals, sizeof(glm::vec3), "its list of normals");
    import.spend(all.statements, sizeof(Statement), "its list of statements");
    import.spend(all.corners, sizeof(Corner) + sizeof(uint32_t), "its list of corners");

    Lists lists;
    resize_large(lists.positions, all.positions);
    lists.colors.resize(all.has_colors ? all.positions : 0);
    lists.uvs.resize(all.uvs);
    resize_large(lists.normals, all.normals);
    lists.runs.resize(pieces.size());
    import.in_parallel(pieces.size(), [&](size_t piece) {
        Run& run = lists.runs[piece];
        run.statements.reserve(own[piece].statements);
        run.corners.reserve(own[piece].corners);
        PieceReader({text, pieces[piece]}, before[piece], lists, run).read();
    });
    return lists;
}

} // namespace verso::scene::obj
