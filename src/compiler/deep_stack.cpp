#include "compiler/deep_stack.h"

#include "base/fail.h"

#include <pthread.h>

#include <future>

namespace verso::compiler {

Result<Shader> on_deep_stack(std::string_view path, const std::function<Result<Shader>()>& compile) try {
    // Of addresses. Only the pages that are reached take memory.
    constexpr size_t stack_bytes = size_t(1) << 30;
    using Task = std::packaged_task<Result<Shader>()>;
    Task task(compile);
    const auto run = [](void* started) -> void* {
        (*static_cast<Task*>(started))();
        return nullptr;
    };

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread{};
    const int error = pthread_create(&thread, &attributes, run, &task);
    pthread_attr_destroy(&attributes);
    if (error == 0)
        pthread_join(thread, nullptr);
    else
        task(); // Where threads or addresses are rationed, the caller's stack still suits any usual shader.
    return task.get_future().get();
} catch (const std::bad_alloc&) {
    return fail(ErrorCode::out_of_memory, "There is not enough memory to compile {}.", path);
}

} // namespace verso::compiler
