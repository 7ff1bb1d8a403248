// Opening a device, what it tells of itself, and the module that holds all of it.
#include "device/descriptors.h"
#include "device/records.h"

namespace verso::python {
namespace {

/// The callbacks are attributes of Python's object, where the garbage collector sees them.
constexpr const char *on_driver_message_name = "_on_driver_message", *on_lost_name = "_on_lost";

struct Opening : DeviceOptions {
    py::object tell_driver_message, tell_loss;
};

template <py::object Opening::* Callback>
void into_callback(const Given& given, Opening& opening) {
    if (PyCallable_Check(given.value.ptr()) == 0) given.refuse_type("a function");
    read(given, opening.*Callback);
}

void call_back(py::handle device, const char* name, const py::object& news) {
    try {
        if (py::hasattr(device, name))
            device.attr(name)(news);
        else // The callback went with the object that `open_device` gave, which a renderer or a ticket has outlived.
            py::print("verso:", news, "file"_a = py::module_::import("sys").attr("stderr"));
    } catch (py::error_already_set& error) {
        error.discard_as_unraisable(name);
    }
}

} // namespace

template <>
inline constexpr auto fields_of<Opening> = std::to_array<Field<Opening>>({
    {"backend", into<&Opening::backend>, Passing::positional},
    {"adapter", into<&Opening::adapter>},
    {"require_hardware", into<&Opening::require_hardware>},
    {"window", into<&Opening::window>},
    {"disabled_features", into<&Opening::disabled_features>},
    {"staging_budget", into<&Opening::staging_budget>},
    {"memory_cap", into<&Opening::memory_cap>},
    {"threads", into<&Opening::threads>},
    {"shader_timeout", into<&Opening::shader_timeout>},
    {"draw_in_background", into<&Opening::draw_in_background>},
    {"driver_validation", into<&Opening::driver_validation>},
    {"single_queue", into<&Opening::single_queue>},
    {"on_driver_message", into_callback<&Opening::tell_driver_message>},
    {"on_lost", into_callback<&Opening::tell_loss>},
});

SharedDevice::SharedDevice(DeviceOptions options) : device_(open(std::move(options))) {}

Device SharedDevice::open(DeviceOptions options) {
    if (options.on_driver_message)
        options.on_driver_message = [this](std::string_view message) {
            const std::scoped_lock lock(news_mutex_);
            driver_messages_.emplace_back(message);
            has_news_ = true;
        };
    if (options.on_lost)
        options.on_lost = [this](const Error& error) {
            const std::scoped_lock lock(news_mutex_);
            loss_ = error;
            has_news_ = true;
        };
    return open_device(options).value();
}

Device& SharedDevice::get() const {
    if (device_.is_inherited())
        throw Exception(
            {ErrorCode::unavailable, "this device was opened before the process forked; open one in each worker"});
    return *device_;
}

void SharedDevice::tell_news() {
    if (!has_news_.load(std::memory_order_acquire)) return;
    std::unique_lock lock(news_mutex_);
    has_news_ = false;
    const std::vector<std::string> messages = std::exchange(driver_messages_, {});
    const std::optional<Error> loss = std::exchange(loss_, std::nullopt);
    lock.unlock();

    const py::object self = py::cast(shared_from_this());
    for (const std::string& message : messages) call_back(self, on_driver_message_name, text_from(message));
    if (loss) call_back(self, on_lost_name, error_from(Exception(*loss)));
}

namespace {

py::object open_for_python(const Opening& opening) {
    DeviceOptions options = opening;
    if (opening.tell_driver_message) options.on_driver_message = [](std::string_view) {};
    if (opening.tell_loss) options.on_lost = [](const Error&) {};
    py::object device = py::cast(without_gil([&] { return std::make_shared<SharedDevice>(std::move(options)); }));
    if (opening.tell_driver_message) device.attr(on_driver_message_name) = opening.tell_driver_message;
    if (opening.tell_loss) device.attr(on_lost_name) = opening.tell_loss;
    return device;
}

py::list list_for_python(const DeviceOptions& options) {
    const std::vector<AdapterReport> reports = without_gil([&] { return list_adapters(options); });
    py::list records;
    for (const AdapterReport& report : reports) records.append(record_of(report));
    return records;
}

void bind_questions(py::handle device) {
    define_method(device, "adapter", {}, "Its name, features and limits.",
                  [](SharedDevice& self) { return record_of(self.get().adapter()); });
    define_method(device, "has", {"feature"}, "Whether the adapter has the feature.",
                  [](SharedDevice& self, Feature feature) { return self.get().has(feature); });
    define_method(device, "memory_use", {}, "The bytes of its buffers, textures and staging.", [](SharedDevice& self) {
        return record_of(self.run([](const Device& it) { return it.memory_use(); }));
    });
    define_method(device, "lost", {}, "Loss is permanent: open a new device.",
                  [](SharedDevice& self) { return self.run([](const Device& it) { return it.lost(); }); });
    define_method(device, "flush", {}, "Sends off work that was held back to batch it.",
                  [](SharedDevice& self) { self.run([](Device& it) { it.flush(); }); });
    define_method(device, "poll", {}, "Flushes, and ends the tickets whose work is done. Never blocks.",
                  [](SharedDevice& self) { self.run([](Device& it) { it.poll(); }); });
}

} // namespace

void bind_device() {
    auto module = py::reinterpret_borrow<py::module_>(PyImport_AddModule("verso._native_device"));
    bind_enumerations(module);
    bind_records(module);
    bind_shaders(module);

    const py::class_<SharedDevice, std::shared_ptr<SharedDevice>> device(
        module, "Device", py::dynamic_attr(),
        "One queue of work on one adapter, from `open_device`. Calls take effect in their order, from any thread.");
    bind_questions(device);
    bind_resources(module, device);
    bind_commands(module, device);
    bind_mips(module);
    bind_reads(module, device);
    bind_readers(module, device);

    define_function(module, "open_device", {}, "Takes the best GPU that starts, else the software rasterizer.",
                    [](const Keywords<Opening>& opening) { return open_for_python(opening); });
    define_function(module, "list_adapters", {}, "Every adapter, best first, and what `open_device` makes of each.",
                    [](const Keywords<Opening>& opening) { return list_for_python(opening); });
}

} // namespace verso::python
