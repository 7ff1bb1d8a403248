#pragma once

#include "raster/gpu/outbox.h"
#include "raster/gpu/steps.h"
#include "raster/gpu/tables.h"

#include <unordered_map>

namespace verso::raster::gpu {

/// Writes the tables of one pass or dispatch. What its draws share is written once.
class TableWriter {
public:
    /// `constants` holds every block that is asked for later.
    TableWriter(const Card& card, Outbox& outbox, Bytes constants)
        : card_(card),
          outbox_(outbox),
          constants_on_host_(constants.data()),
          constants_on_card_(outbox.add(constants)) {}

    /// Only the sets and the block of constants that `use` names are read, since the others may be stale.
    ShaderArguments arguments(const DescriptorSets& sets, const std::byte* block, const ArgumentUse& use);
    /// The step's draws, batch after batch.
    const Draw* draws(const Pass& pass, const Step& step);

private:
    const std::byte* constants(const std::byte* block, const ArgumentUse& use) const {
        return use.constants_bytes != 0 ? constants_on_card_ + (block - constants_on_host_) : nullptr;
    }
    const Binding* bindings(const Descriptor* set, uint32_t slots);
    const VertexStream* streams(const DrawState& state);
    /// Fills in what comes from the state, and `set_piece` the rest.
    Draw draw_of(const DrawState& state, const DrawCall& call, const ArgumentUse& use);
    void set_piece(Draw& draw, const Pass& pass, const Step::Piece& piece, const Pipeline& pipeline);

    struct WrittenSet {
        const Binding* bindings = nullptr;
        uint32_t slots = 0;
    };

    const Card& card_;
    Outbox& outbox_;
    std::unordered_map<const Descriptor*, WrittenSet> sets_;
    const std::byte *constants_on_host_, *constants_on_card_;
    std::vector<std::shared_ptr<std::byte>> strips_; ///< Each indexed strip's `odd_triangles`.
};

} // namespace verso::raster::gpu
