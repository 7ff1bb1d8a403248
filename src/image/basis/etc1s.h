// A picture is one *slice* of blocks, or two if it has alpha. Each block names an *endpoint*, which is a palette of
// four colors, and a *selector*, which picks one of those for each texel.
#pragma once

#include "image/basis/basis.h"
#include "image/basis/huffman.h"

namespace verso::image::basis {

/// A file's codebooks and codes. Its messages leave out the file's name.
class Etc1sDecoder {
public:
    /// From the supercompression global data of a file that has so many pictures in all. It borrows the bytes.
    static Result<Etc1sDecoder> open(Bytes global_data, size_t pictures);

    /// Reads the blocks of a picture, which is counted through every level, from its own level's bytes. A frame of a
    /// video may refer to the picture that was read last.
    Result<void> read(size_t picture, Bytes level, Size size);
    /// Writes that picture as tight RGBA8.
    void paint(std::byte* picture) const;

    struct Block {
        uint16_t endpoint = 0, selector = 0;
    };
    struct SliceCodes {
        HuffmanCode prediction, endpoint_step, selector, selector_run;
        uint32_t history_length = 0, endpoints = 0, selectors = 0;
    };

private:
    using Palette = std::array<uint32_t, 4>;

    bool read_endpoints(Bytes stream);
    bool read_selectors(Bytes stream);
    bool read_slice_codes(Bytes stream);
    Texels texels_of(Block block) const;

    Bytes descriptions_;
    std::vector<Palette> endpoints_;
    std::vector<uint32_t> selectors_; ///< Two bits a texel, the first lowest.
    SliceCodes codes_;

    Size size_;
    std::vector<Block> color_, alpha_;
};

} // namespace verso::image::basis
