// Radiance HDR: a text header, then scanlines of three mantissas and a shared exponent.
#include "base/fail.h"
#include "image/codecs.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>

namespace verso::image {
namespace {

/// How scanlines lie in the picture. The usual file says "-Y height +X width".
struct Layout {
    uint32_t lines = 0, length = 0;
    bool lines_are_columns = false, lines_reversed = false, pixels_reversed = false;

    Size size() const { return lines_are_columns ? Size{lines, length} : Size{length, lines}; }
};

std::optional<std::string_view> take_line(Bytes& rest) {
    const size_t end = text_of(rest).find('\n');
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view line = text_of(rest.first(end));
    rest = rest.subspan(end + 1);
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

Result<Layout> take_header(Bytes& rest) {
    std::optional<std::string_view> line;
    while ((line = take_line(rest)) && !line->empty())
        if (line->starts_with("FORMAT=") && !line->ends_with("32-bit_rle_rgbe"))
            return fail(ErrorCode::bad_file, "the HDR's pixels are not RGBE: save it with RGB color, not XYZ");
    line = take_line(rest);

    std::istringstream words(std::string(line.value_or("").substr(0, 80)));
    words.imbue(std::locale::classic());
    std::string major, minor;
    Layout layout;
    words >> major >> layout.lines >> minor >> layout.length;
    const auto runs_along = [](const std::string& word, char axis) {
        return word.size() == 2 && (word[0] == '+' || word[0] == '-') && word[1] == axis;
    };
    layout.lines_are_columns = runs_along(major, 'X');
    if (!words ||
        !(layout.lines_are_columns ? runs_along(minor, 'Y') : runs_along(major, 'Y') && runs_along(minor, 'X')))
        return fail(ErrorCode::bad_file, "the HDR's header does not end in a size such as \"-Y 512 +X 1024\"");
    layout.lines_reversed = major == "+Y" || major == "-X";
    layout.pixels_reversed = minor == "+Y" || minor == "-X";
    return layout;
}

/// Unpacks scanlines, one after another, into a plane for each of the four bytes.
class ScanlineReader {
public:
    ScanlineReader(Bytes data, uint32_t length)
        : rest_(reinterpret_cast<const uint8_t*>(data.data()), data.size()),
          length_(length),
          planes_(4 * size_t(length)) {}

    /// False where the data is damaged or ends.
    bool advance() {
        if (rest_.size() < 4) return false;
        if (length_ < 8 || length_ > 0x7fff || rest_[0] != 2 || rest_[1] != 2 || rest_[2] >= 128)
            return read_whole_pixels();
        if (size_t(rest_[2] << 8 | rest_[3]) != length_) return false;
        rest_ = rest_.subspan(4);
        return read_plane(0) && read_plane(1) && read_plane(2) && read_plane(3);
    }

    const uint8_t* plane(size_t channel) const { return &planes_[channel * length_]; }

private:
    bool read_plane(size_t channel) {
        uint8_t* out = &planes_[channel * length_];
        for (size_t x = 0; x < length_;) {
            if (rest_.empty()) return false;
            const bool is_run = rest_[0] > 128;
            const size_t count = is_run ? rest_[0] - 128 : rest_[0], stored = is_run ? 1 : count;
            if (count > length_ - x || stored >= rest_.size()) return false;
            if (is_run)
                std::memset(out + x, rest_[1], count);
            else
                std::memcpy(out + x, rest_.data() + 1, count);
            rest_ = rest_.subspan(1 + stored);
            x += count;
        }
        return true;
    }

    /// The older encoding, in which (1, 1, 1, n) repeats the last pixel. Several in a row are the digits of one count.
    bool read_whole_pixels() {
        for (size_t x = 0, shift = 0; x < length_; rest_ = rest_.subspan(4)) {
            if (rest_.size() < 4 || shift > 24) return false;
            const bool is_run = x > 0 && rest_[0] == 1 && rest_[1] == 1 && rest_[2] == 1;
            const size_t count = is_run ? size_t(rest_[3]) << shift : 1;
            if (count > length_ - x) return false;
            for (size_t c = 0; c < 4; ++c) {
                uint8_t* out = planes_.data() + c * length_ + x;
                std::fill_n(out, count, is_run ? out[-1] : rest_[c]);
            }
            shift = is_run ? shift + 8 : 0;
            x += count;
        }
        return true;
    }

    std::span<const uint8_t> rest_;
    size_t length_;
    std::vector<uint8_t> planes_;
};

using Texel = std::array<float, 4>;

/// It vectorizes. Exponents below 10 would make subnormal floats, and count as black.
void to_texels(const ScanlineReader& line, size_t length, Texel* __restrict texels) {
    const uint8_t *red = line.plane(0), *green = line.plane(1), *blue = line.plane(2), *exponent = line.plane(3);
    for (size_t x = 0; x < length; ++x) {
        const auto scale = std::bit_cast<float>(uint32_t(std::max<uint8_t>(exponent[x], 9) - 9) << 23);
        texels[x] = {float(red[x]) * scale, float(green[x]) * scale, float(blue[x]) * scale, 1};
    }
}

} // namespace

Result<Image> decode_radiance(Bytes file, const ImageLimits& limits, Reading reading) {
    VERSO_TRY_ASSIGN(const Layout layout, take_header(file));
    VERSO_TRY(check_limits(layout.size(), Format::rgba32f, limits));
    if (reading == Reading::header) return Image{layout.size(), Format::rgba32f};

    // Unpacking is cheap beside allocating, so a first pass proves that the header's scanlines are there.
    ScanlineReader trial(file, layout.length), reader = trial;
    for (uint32_t line = 0; line < layout.lines; ++line)
        if (!trial.advance())
            return fail(ErrorCode::bad_file,
                        "the HDR is damaged or cut short at scanline {} of {}: fetch or save it again", line + 1,
                        layout.lines);

    Image image = allocate_image(layout.size(), Format::rgba32f);
    auto* texels = reinterpret_cast<Texel*>(image.bytes.data());
    std::vector<Texel> column(layout.lines_are_columns ? layout.length : 0);
    for (size_t line = 0; line < layout.lines && reader.advance(); ++line) {
        const size_t place = layout.lines_reversed ? layout.lines - 1 - line : line;
        const std::span out =
            layout.lines_are_columns ? column : std::span(texels + place * layout.length, layout.length);
        to_texels(reader, out.size(), out.data());
        if (layout.pixels_reversed) std::ranges::reverse(out);
        for (size_t y = 0; y < column.size(); ++y) texels[y * layout.lines + place] = column[y];
    }
    return image;
}

} // namespace verso::image
