#pragma once

#include <verso/base/api.h>
#include <verso/base/bytes.h>
#include <verso/base/result.h>
#include <verso/base/shared.h>
#include <verso/bundle/reflection.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace verso {

namespace bundle {
struct ShaderCode;
}

enum class Stage : uint8_t { vertex, fragment, compute };

/// One compiled stage, in every back end's language. Immutable, cheap to copy, and tied to no device.
class VERSO_API Shader {
public:
    Shader() = default;
    explicit Shader(Shared<const bundle::ShaderCode> code) : code_(std::move(code)) {}

    explicit operator bool() const { return code_ != nullptr; }
    std::string_view name() const;
    Stage stage() const;
    /// Makes a copy, so keep it rather than ask again.
    ShaderReflection reflection() const;
    const bundle::ShaderCode& code() const { return *code_; }

private:
    Shared<const bundle::ShaderCode> code_;
};

/// Named shaders, as `verso-bake` writes them.
class VERSO_API ShaderBundle {
public:
    ShaderBundle();
    explicit ShaderBundle(std::vector<Shader> shaders);

    /// Refuses damaged bytes, and a bundle from a later version.
    static Result<ShaderBundle> load(Bytes bytes);
    std::vector<std::byte> save() const;

    /// A shader's name is its file's, as in "lit.vert". One of several entry points is "lit.spv:vertex_main".
    Result<Shader> shader(std::string_view name) const;
    std::span<const Shader> shaders() const;

private:
    std::vector<Shader> shaders_;
};

} // namespace verso
