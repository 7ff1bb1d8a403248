#pragma once

#include <verso/open/open_device.h>

#include "binding.h"
#include "platform/process.h"

#include <atomic>
#include <mutex>

namespace verso::python {

template <class Work>
auto without_gil(const Work& work) {
    const WithoutGil unlocked;
    return work();
}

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

    /// Runs `work(device)` without the GIL, and then Python's callbacks.
    template <class Work>
    auto run(const Work& work) {
        if constexpr (std::is_void_v<decltype(work(get()))>) {
            run([&](Device& device) { return work(device), true; });
        } else {
            try {
                auto answer = without_gil([&, &device = get()] { return work(device); });
                tell_news();
                return answer;
            } catch (const Exception&) {
                tell_news();
                throw;
            }
        }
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

/// Something of a device's that only one thread may use at a time. It keeps the device alive.
template <class T>
class Guarded {
public:
    Guarded(SharedDevice& device, T value) : device_(device.shared_from_this()), value_(std::move(value)) {}

    /// Runs `work(value)` as `SharedDevice::run` would.
    template <class Work>
    auto run(const Work& work) const {
        return device_->run([&](Device&) {
            const std::scoped_lock lock(*mutex_);
            return work(*value_);
        });
    }

private:
    std::shared_ptr<SharedDevice> device_;
    Held<T> value_;
    std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
};

/// Adds the module `verso._native_device`.
void bind_device();
/// Adds to the module's `save_image`.
void bind_texture_saving(py::module_& module);
/// Adds `Scene.draw`, once there is a class Scene.
void bind_scene_textures();

} // namespace verso::python
