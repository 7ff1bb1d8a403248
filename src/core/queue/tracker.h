// Barriers, as data. Each command, pass or dispatch is one scope: it declares its uses, and `commit` records what must
// come first: zeros for what has no contents yet, then a barrier for each change of access.
#pragma once

#include "core/resources/resources.h"
#include "core/seam/driver.h"

namespace verso::core {

class Tracker {
public:
    explicit Tracker(const Traits& traits) : needs_barriers_(traits.needs_barriers) {}

    void use(BufferResource& buffer, uint16_t access);
    /// A copy needs no barrier after copies into other parts of the buffer.
    void copy_into(BufferResource& buffer, uint64_t offset, uint64_t size);
    /// What is wholly overwritten needs no zeros first.
    void use(const TextureArea& area, uint16_t access, bool overwrites = false);
    void use(const BindingSetRecord& bindings);

    /// Refuses a scope that uses something in two ways that clash, and then forgets the scope.
    Result<void> check(const Subject& user);
    void commit(CommandStream& commands);

    /// Makes the area's level and layer read as zero from now on.
    void discard(const TextureArea& area, CommandStream& commands);
    static bool is_filled(const TextureArea& area);
    /// Whether the open scope uses it.
    static bool is_wanted(const TextureArea& area);

    /// Hands the foreign textures that this batch used back to their host.
    void return_foreign_textures(CommandStream& commands);

private:
    struct TextureUse {
        TextureResource* texture;
        SubresourceRange range;
        uint16_t access;
        bool overwrites;
        bool operator==(const TextureUse&) const = default;
    };

    void use(const TextureUse& use);
    void fill(const TextureUse& use, CommandStream& commands);
    void transition(const TextureUse& use, CommandStream& commands);
    void transition(BufferResource& buffer, CommandStream& commands) const;

    bool needs_barriers_;
    std::vector<BufferResource*> buffers_;
    std::vector<TextureUse> textures_;
    std::vector<TextureResource*> borrowed_;
    std::optional<Subject> clash_;
};

} // namespace verso::core
