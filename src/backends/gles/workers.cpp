#include "backends/gles/workers.h"

#include "base/fail.h"

#include <algorithm>

namespace verso::gles {

Result<void> Worker::run(const Job& job) {
    GLenum error = GL_NO_ERROR;
    GLsync made = nullptr;
    context_->run([&] {
        job();
        unbind_all();
        made = gl_.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        gl_.Flush();
        error = gl_.was_reset() ? GL_CONTEXT_LOST : gl_.take_error();
    });
    if (error != GL_NO_ERROR) return loss_by(error);
    drawing_.post([&gl = gl_, made] {
        gl.WaitSync(made, 0, GL_TIMEOUT_IGNORED);
        gl.DeleteSync(made);
    });
    return {};
}

/// An object lives on while any context has it bound.
void Worker::unbind_all() const {
    for (const GLenum target : {GL_COPY_WRITE_BUFFER, GL_PIXEL_UNPACK_BUFFER}) gl_.BindBuffer(target, 0);
    for (const GLenum target : {GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP})
        gl_.BindTexture(target, 0);
    if (gl_.TexStorage2DMultisample) gl_.BindTexture(GL_TEXTURE_2D_MULTISAMPLE, 0);
    if (gl_.has_cube_arrays) gl_.BindTexture(GL_TEXTURE_CUBE_MAP_ARRAY, 0);
    gl_.BindRenderbuffer(GL_RENDERBUFFER, 0);
}

/// Mesa leaves the freeing to the context that made the object, which sees to it when it names a buffer or flushes.
void Worker::free_deleted() {
    context_->post([&gl = gl_] {
        GLuint name = 0;
        gl.GenBuffers(1, &name);
        gl.DeleteBuffers(1, &name);
        gl.Flush();
    });
}

Workers::Reservation Workers::take() {
    constexpr uint32_t most_workers = 4;
    const auto least_busy = [&]() -> Worker* {
        const auto found = std::ranges::min_element(workers_, {}, [](const auto& one) { return one->callers.load(); });
        return found == workers_.end() ? nullptr : found->get();
    };
    std::unique_lock lock(mutex_);
    if (const Worker* best = least_busy(); (!best || best->callers != 0) && starts_ < most_workers) {
        ++starts_;
        lock.unlock();
        std::unique_ptr<Context> context = drawing_.share();
        if (context) context->run(set_up_);
        lock.lock();
        if (context) workers_.push_back(std::make_unique<Worker>(gl_, drawing_, std::move(context)));
    }
    Worker* worker = least_busy();
    if (worker) ++worker->callers;
    return Reservation(worker);
}

void Workers::finish_jobs() {
    std::unique_lock lock(mutex_);
    for (size_t index = 0; index < workers_.size(); ++index) {
        Worker& worker = *workers_[index];
        lock.unlock();
        worker.finish_jobs();
        lock.lock();
    }
}

} // namespace verso::gles
