#include "image/basis/etc1s.h"

#include "base/fail.h"
#include "pixels/block_decoders.h"

#include <bit>
#include <utility>

namespace verso::image::basis {
namespace {

using Block = Etc1sDecoder::Block;
using SliceCodes = Etc1sDecoder::SliceCodes;

struct GlobalHeader {
    uint16_t endpoints, selectors;
    uint32_t endpoints_length, selectors_length, codes_length, extended_length;
};

struct SliceRange {
    uint32_t offset, length; ///< In its level.
};

struct PictureDescription {
    uint32_t flags;
    SliceRange color, alpha;
};
constexpr uint32_t follows_last_picture = 2;

/// Where a block's endpoint comes from. In a video's later frames, `above_left` keeps the last frame's whole block.
enum class Prediction : uint8_t { left, above, above_left, step_from_last };

/// Gives the predictions of each 2x2 group of blocks, two bits for each, the upper row lowest.
class PredictionReader {
public:
    uint32_t take(BitReader& reader, const HuffmanCode& code) {
        constexpr uint32_t run_symbol = 256, shortest_run = 3;
        if (run_left_ == 0) {
            const uint32_t symbol = code.take(reader);
            if (symbol < run_symbol) return last_ = symbol;
            if (symbol > run_symbol) reader.mark_damaged();
            run_left_ = reader.take_pieces(4) + shortest_run;
        }
        --run_left_;
        return last_;
    }

private:
    uint32_t last_ = 0;
    uint64_t run_left_ = 0;
};

/// A symbol is a selector's index, a place in a *history* of recent ones, or a run of the history's first. A new
/// selector joins the history's second half, and one that is used again moves halfway to the front.
class SelectorReader {
public:
    explicit SelectorReader(const SliceCodes& codes)
        : codes_(codes), history_(codes.history_length), next_place_(history_.size() / 2) {}

    uint16_t take(BitReader& reader) {
        size_t place = 0;
        if (run_left_ != 0) {
            --run_left_;
        } else if (const uint32_t symbol = codes_.selector.take(reader); symbol < codes_.selectors) {
            return remember(uint16_t(symbol));
        } else if (symbol == codes_.selectors + history_.size()) {
            run_left_ = take_run_length(reader) - 1;
        } else {
            place = symbol - codes_.selectors;
        }
        if (place >= history_.size()) [[unlikely]]
            return reader.mark_damaged(), 0;
        std::swap(history_[place], history_[place / 2]);
        return history_[place / 2];
    }

private:
    uint16_t remember(uint16_t selector) {
        if (history_.empty()) return selector;
        history_[next_place_++] = selector;
        if (next_place_ == history_.size()) next_place_ = history_.size() / 2;
        return selector;
    }

    uint64_t take_run_length(BitReader& reader) const {
        constexpr uint32_t long_run_symbol = 63, shortest_run = 3;
        const uint32_t symbol = codes_.selector_run.take(reader);
        return (symbol == long_run_symbol ? reader.take_pieces(7) : symbol) + shortest_run;
    }

    const SliceCodes& codes_;
    std::vector<uint16_t> history_;
    size_t next_place_;
    uint64_t run_left_ = 0;
};

/// `blocks` holds the last frame's, if this one follows it. False if the slice is damaged.
bool read_slice(Bytes stream, const SliceCodes& codes, Size count, bool follows_last, std::span<Block> blocks) {
    BitReader reader(stream);
    PredictionReader predictions;
    SelectorReader selectors(codes);
    std::vector<uint8_t> groups(divide_up(count.width, 2u));
    uint32_t endpoint = 0;
    for (size_t y = 0, at = 0; y < count.height && !reader.is_damaged(); ++y) {
        for (size_t x = 0; x < count.width; ++x, ++at) {
            if ((x | y) % 2 == 0) groups[x / 2] = uint8_t(predictions.take(reader, codes.prediction));
            switch (Prediction(groups[x / 2] >> (y % 2 * 4 + x % 2 * 2) & 3)) {
            case Prediction::left:
                if (x == 0) return false;
                break;
            case Prediction::above:
                if (y == 0) return false;
                endpoint = blocks[at - count.width].endpoint;
                break;
            case Prediction::above_left:
                if (follows_last) {
                    endpoint = blocks[at].endpoint;
                    continue;
                }
                if (x == 0 || y == 0) return false;
                endpoint = blocks[at - count.width - 1].endpoint;
                break;
            case Prediction::step_from_last:
                endpoint += codes.endpoint_step.take(reader);
                if (endpoint >= codes.endpoints) endpoint -= codes.endpoints;
                if (endpoint >= codes.endpoints) return false;
                break;
            }
            blocks[at] = {uint16_t(endpoint), selectors.take(reader)};
        }
    }
    return !reader.is_damaged();
}

Error damaged(std::string_view part) {
    return fail(ErrorCode::bad_file, "the KTX2 is damaged or cut short in its ETC1S {}: fetch or save it again", part);
}

} // namespace

Result<Etc1sDecoder> Etc1sDecoder::open(Bytes global_data, size_t pictures) {
    GlobalHeader header{};
    if (global_data.size() < sizeof header) return damaged("header");
    std::memcpy(&header, global_data.data(), sizeof header);
    const uint64_t descriptions_length = uint64_t(pictures) * sizeof(PictureDescription);
    Bytes rest = global_data.subspan(sizeof header);
    if (header.endpoints == 0 || header.selectors == 0 ||
        descriptions_length + header.endpoints_length + header.selectors_length + header.codes_length > rest.size())
        return damaged("header");
    const auto take = [&](size_t length) { return std::exchange(rest, rest.subspan(length)).first(length); };

    Etc1sDecoder decoder;
    decoder.codes_.endpoints = header.endpoints;
    decoder.codes_.selectors = header.selectors;
    decoder.descriptions_ = take(descriptions_length);
    if (!decoder.read_endpoints(take(header.endpoints_length))) return damaged("endpoints");
    if (!decoder.read_selectors(take(header.selectors_length))) return damaged("selectors");
    if (!decoder.read_slice_codes(take(header.codes_length))) return damaged("Huffman tables");
    return decoder;
}

/// Each is a color of five bits a channel and one of eight intensities, as steps from the one before.
bool Etc1sDecoder::read_endpoints(Bytes stream) {
    BitReader reader(stream);
    const std::array<HuffmanCode, 3> color_steps{HuffmanCode(reader), HuffmanCode(reader), HuffmanCode(reader)};
    const HuffmanCode intensity_step(reader);
    const size_t channels = reader.take(1) != 0 ? 1 : 3;

    std::array<int, 3> color{16, 16, 16};
    int intensity = 0;
    endpoints_.resize(codes_.endpoints);
    for (Palette& palette : endpoints_) {
        intensity = (intensity + int(intensity_step.take(reader))) % 8;
        for (int& value : std::span(color).first(channels))
            value = (value + int(color_steps[value < 10 ? 0 : value < 22 ? 1 : 2].take(reader))) % 32;
        if (channels == 1) color[1] = color[2] = color[0];
        // Selectors count from the darkest, where ETC1 starts with the two lighter ones.
        const auto colors = std::bit_cast<Palette>(pixels::etc1_palette(color, intensity));
        palette = {colors[3], colors[2], colors[0], colors[1]};
    }
    return !reader.is_damaged();
}

/// Each row is a byte, which is either plain or the bits that differ from the selector before.
bool Etc1sDecoder::read_selectors(Bytes stream) {
    BitReader reader(stream);
    if (reader.take(2) != 0) return false; // Early encoders had a codebook built in, which KTX2 never allowed.
    const bool is_plain = reader.take(1) != 0;
    const HuffmanCode change = is_plain ? HuffmanCode() : HuffmanCode(reader);

    selectors_.resize(codes_.selectors);
    for (size_t index = 0; index < selectors_.size(); ++index) {
        const bool is_whole = is_plain || index == 0;
        selectors_[index] = is_whole ? 0 : selectors_[index - 1];
        for (uint32_t row = 0; row < 4; ++row)
            selectors_[index] ^= (is_whole ? reader.take(8) : change.take(reader) & 255) << 8 * row;
    }
    return !reader.is_damaged();
}

bool Etc1sDecoder::read_slice_codes(Bytes stream) {
    BitReader reader(stream);
    for (HuffmanCode* code : {&codes_.prediction, &codes_.endpoint_step, &codes_.selector, &codes_.selector_run})
        *code = HuffmanCode(reader);
    codes_.history_length = reader.take(13);
    return !reader.is_damaged();
}

Result<void> Etc1sDecoder::read(size_t picture, Bytes level, Size size) {
    PictureDescription description{};
    std::memcpy(&description, &descriptions_[picture * sizeof description], sizeof description);
    const bool follows_last = (description.flags & follows_last_picture) != 0;
    if (std::exchange(size_, size) != size && follows_last) return damaged("frames");

    const Size count = blocks_in(size);
    const auto read_into = [&](std::vector<Block>& blocks, SliceRange slice) {
        if (!fits(slice.offset, slice.length, level.size())) return false;
        blocks.resize(size_t(count.width) * count.height);
        return read_slice(level.subspan(slice.offset, slice.length), codes_, count, follows_last, blocks);
    };
    if (!read_into(color_, description.color)) return damaged("color");
    if (description.alpha.length == 0)
        alpha_.clear();
    else if (!read_into(alpha_, description.alpha))
        return damaged("alpha");
    return {};
}

Texels Etc1sDecoder::texels_of(Block block) const {
    const Palette& palette = endpoints_[block.endpoint];
    const uint32_t selector = selectors_[block.selector];
    Texels texels;
    for (uint32_t at = 0; at < texels.size(); ++at) texels[at] = palette[selector >> 2 * at & 3];
    return texels;
}

void Etc1sDecoder::paint(std::byte* picture) const {
    if (alpha_.empty()) return paint_blocks(size_, picture, [&](size_t block) { return texels_of(color_[block]); });
    paint_blocks(size_, picture, [&](size_t block) {
        Texels texels = texels_of(color_[block]);
        const Texels gray = texels_of(alpha_[block]); // Its green is the alpha.
        for (size_t at = 0; at < texels.size(); ++at) texels[at] = (texels[at] & 0xffffff) | gray[at] >> 8 << 24;
        return texels;
    });
}

} // namespace verso::image::basis
