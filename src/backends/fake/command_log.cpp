#include "backends/fake/command_log.h"

#include "core/seam/refusal.h"

namespace verso::fake {
namespace {

using namespace core::command;

std::string name(const core::Record* record) { return fmt::format("\"{}\"", record->label); }

std::string name(const core::TextureArea& area) {
    return fmt::format("{} {} level={} layer={}", name(area.texture), core::describe(area.region), area.level,
                       area.layer);
}

std::string accesses(uint16_t bits) {
    constexpr std::array names{"copy_source", "copy_target", "attachment", "sampled",  "storage_read", "storage_write",
                               "vertex",      "index",       "uniform",    "indirect", "host"};
    std::string text;
    for (size_t bit = 0; bit < names.size(); ++bit)
        if ((bits >> bit & 1) != 0) text += fmt::format("{}{}", text.empty() ? "" : "+", names[bit]);
    return text.empty() ? "none" : text;
}

std::string attachment(const BeginPass::Target& target, bool clears, bool keeps) {
    return fmt::format(" {}:{},{}", name(target.texture), clears ? "clear" : "load", keeps ? "keep" : "discard");
}

struct Log {
    std::vector<std::string>& lines;

    template <class... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        lines.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    void operator()(const BufferBarrier& c) {
        add("BufferBarrier {} {} -> {}", name(c.buffer), accesses(c.before), accesses(c.after));
    }
    void operator()(const TextureBarrier& c) {
        add("TextureBarrier {} level={} layers={}+{} {} -> {}", name(c.texture), c.first_level, c.first_layer, c.layers,
            accesses(c.before), accesses(c.after));
    }
    void operator()(const ZeroBuffer& c) { add("ZeroBuffer {} offset={} size={}", name(c.buffer), c.offset, c.size); }
    void operator()(const ZeroTexture& c) {
        add("ZeroTexture {} level={} layer={}", name(c.texture), c.level, c.layer);
    }
    void operator()(const UploadBuffer& c) {
        add("UploadBuffer {} offset={} size={}", name(c.buffer), c.offset, c.size);
    }
    void operator()(const UploadTexture& c) { add("UploadTexture {}", name(c.to)); }
    void operator()(const CopyBuffer& c) { add("CopyBuffer {} to {} size={}", name(c.from), name(c.to), c.size); }
    void operator()(const CopyTexture& c) { add("CopyTexture {} to {}", name(c.from), name(c.to)); }
    void operator()(const CopyBufferToTexture& c) { add("CopyBufferToTexture {} to {}", name(c.buffer), name(c.to)); }
    void operator()(const CopyTextureToBuffer& c) { add("CopyTextureToBuffer {} to {}", name(c.from), name(c.buffer)); }
    void operator()(const DownloadBuffer& c) {
        add("DownloadBuffer {} offset={} size={}{}", name(c.buffer), c.offset, c.size, c.detached ? " detached" : "");
    }
    void operator()(const DownloadTexture& c) { add("DownloadTexture {}", name(c.from)); }
    void operator()(const DownloadQueries& c) {
        add("DownloadQueries {} first={} count={}", name(c.set), c.first, c.count);
    }
    void operator()(const ResetQueries& c) { add("ResetQueries {} first={} count={}", name(c.set), c.first, c.count); }
    void operator()(const WriteTimestamp& c) { add("WriteTimestamp {} index={}", name(c.set), c.index); }
    void operator()(const LoadConstants& c) { add("LoadConstants size={}", c.block.size()); }
    void operator()(const BeginPass& c) {
        add("BeginPass \"{}\"", c.label);
        for (const BeginPass::ColorTarget& color : c.color)
            lines.back() += attachment(color.target, color.clear.has_value(), color.keep);
        if (c.depth.target.texture) lines.back() += attachment(c.depth.target, c.depth.clear.has_value(), c.depth.keep);
        if (c.depth.read_only) lines.back() += ",read_only";
    }
    void operator()(const EndPass& /*end*/) { add("EndPass"); }
    void operator()(const SetPipeline& c) { add("SetPipeline {}", name(c.pipeline)); }
    void operator()(const SetBindings& c) { add("SetBindings {} set={}", name(c.bindings), c.set); }
    void operator()(const SetConstants& c) { add("SetConstants offset={}", c.offset); }
    void operator()(const SetVertexBuffer& c) {
        add("SetVertexBuffer {} index={} offset={}", name(c.buffer), c.index, c.offset);
    }
    void operator()(const SetIndexBuffer& c) { add("SetIndexBuffer {} offset={}", name(c.buffer), c.offset); }
    void operator()(const SetViewport& c) { add("SetViewport {}", core::describe(c.viewport.region)); }
    void operator()(const SetScissor& c) { add("SetScissor {}", core::describe(c.region)); }
    void operator()(const SetBlendConstant& c) {
        add("SetBlendConstant {} {} {} {}", c.color[0], c.color[1], c.color[2], c.color[3]);
    }
    void operator()(const SetStencilReference& c) { add("SetStencilReference {}", c.value); }
    void operator()(const BeginQuery& c) { add("BeginQuery index={}", c.index); }
    void operator()(const EndQuery& c) { add("EndQuery index={}", c.index); }
    void operator()(const core::command::Draw& c) {
        add("Draw count={} first={} instances={}{}", c.count, c.first, c.instances, c.indexed ? " indexed" : "");
    }
    void operator()(const DrawIndirect& c) {
        add("DrawIndirect {} offset={}{}", name(c.buffer), c.offset, c.indexed ? " indexed" : "");
    }
    void operator()(const core::command::Dispatch& c) { add("Dispatch {}x{}x{}", c.x, c.y, c.z); }
    void operator()(const DispatchIndirect& c) { add("DispatchIndirect {} offset={}", name(c.buffer), c.offset); }
};

} // namespace

void log_commands(const core::Submission& submission, std::vector<std::string>& lines) {
    Log log{lines};
    submission.replay(log);
    if (submission.surface) log.add("Present {} on {}", name(submission.shown), name(submission.surface));
}

} // namespace verso::fake
