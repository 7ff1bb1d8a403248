#include "backends/webgpu/native/library.h"

#include "base/fail.h"

#include <dlfcn.h>

namespace verso::webgpu {
namespace {

Result<Api> open_library() {
    void* library = dlopen("libwgpu_native.so", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(ErrorCode::unavailable, "wgpu-native did not load ({}): put version 27 on the library path",
                    dlerror());
    Api api;
#define VERSO_WEBGPU_LOAD(name)                                                                                        \
    api.name = reinterpret_cast<decltype(api.name)>(dlsym(library, "wgpu" #name));                                     \
    if (!api.name) missing = #name;
    const char* missing = nullptr;
    VERSO_WEBGPU_FUNCTIONS(VERSO_WEBGPU_LOAD)
    if (missing) return fail(ErrorCode::unavailable, "this wgpu-native lacks wgpu{}: install version 27", missing);
    return api;
}

} // namespace

const Result<Api>& load_api() {
    static const Result<Api> api = open_library();
    return api;
}

const Api& wgpu() { return *load_api(); }

} // namespace verso::webgpu
