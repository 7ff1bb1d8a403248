#pragma once

#include <verso/open/open_device.h>

#include "binding.h"
#include "platform/process.h"

#include <atomic>
#include <mutex>

namespace verso::python {

/// Owns a device or something of a device's. A fork leaves a device without its threads, so a child may neither use nor
/// destroy what it inherits.
template <class T>
class Held {
public:
    explicit Held(T value) : value_(std::make_unique<T>(std::move(value))) {}
    Held(Held&&) noexcept = default;
    ~Held() {
        if (value_ && is_inherited()) static_cast<void>(value_.release());
    }

    bool is_inherited() const { return platform::process_id() != process_; }
    T& operator*() const { return *value_; }
    T* operator->() const { return value_.get(); }

private:
    std::unique_ptr<T> value_;
    uint64_t process_ = platform::process_id();
};

/// Python's Device. Its passes, tickets, readers and renderers keep it alive, so it never ends under one.
class SharedDevice : public std::enable_shared_from_this<SharedDevice> {
public:
    /// Call this without the GIL. The callbacks in `options` only say which kinds of news are wanted.
    explicit SharedDevice(DeviceOptions options);

    /// Raises in the child of a fork.
    Device& get() const;

    /// Runs `work(device)` without the GIL.
    template <class Work>
    auto run(const Work& work) {
        Device& device = get();
        auto answer = [&] {
            const WithoutGil unlocked;
            return work(device);
        }();
        if (has_news_.load(std::memory_order_acquire)) tell_news();
        return answer;
    }

    /// The same for a method that returns a Result, whose error it raises.
    template <class Method, class... Arguments>
    auto call(Method method, const Arguments&... arguments) {
        return run([&](Device& device) { return (device.*method)(arguments...); }).value();
    }

private:
    Device open(DeviceOptions options);
    void tell_news();

    // The device calls back from any thread, and may hold a lock that the GIL's holder waits for. So its news waits
    // here, until a call of Python's returns.
    std::mutex news_mutex_;
    std::vector<std::string> driver_messages_;
    std::optional<Error> loss_;
    std::atomic<bool> has_news_ = false;

    Held<Device> device_;
};

/// Adds the module `verso._native_device`.
void bind_device();
/// Adds to the module's `save_image`.
void bind_texture_saving(py::module_& module);
/// Adds `Scene.draw`, once there is a class Scene.
void bind_scene_textures();

} // namespace verso::python
