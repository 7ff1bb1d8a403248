// Readers, which read one buffer again and again.
#include "device/arrays.h"
#include "device/calls.h"
#include "device/objects.h"

namespace verso::python {
namespace {

/// What `resolve` and `resolve_into` await. Dropping it cancels the request.
struct Request {
    py::object reader;
    Output output;
    Held<std::optional<BufferReader::Request<void>>> request; ///< Empty once it is canceled.

    template <class Work>
    auto run(const Work& work) const {
        return reader.cast<const Guarded<BufferReader>&>().run([&](BufferReader&) { return work(*request); });
    }
};

/// Starts the request at once, and gives a coroutine that yields the output's owner.
py::object resolve_into(const Guarded<BufferReader>& self, uint64_t offset, uint64_t size, const Output& output) {
    Request request{py::cast(&self), output, Held(self.run([&](BufferReader& it) {
                        return std::optional(it.resolve_into(offset, size, output.bytes));
                    }))};
    return py::module_::import("verso._awaiting").attr("Resolving")(std::move(request), output.owner);
}

template <class T>
void bind_requests(py::handle type) {
    define_method(type, "begin_map", {"offset", "size"}, "Starts a request, and returns at once.",
                  [](const Guarded<T>& self, uint64_t offset, uint64_t size) {
                      self.run([&](T& it) { return it.begin_map(offset, size); }).value();
                  });
    define_method(type, "try_finish_into", {"output"}, "False while pending; then copies, and ends the request.",
                  [](const Guarded<T>& self, const Output& output) {
                      return self.run([&](T& it) { return it.try_finish_into(output.bytes); }).value();
                  });
}

void bind_awaiting(py::module_& module, py::handle reader) {
    const py::class_<Request> request(module, "_Request");
    define_method(request, "ready", {}, "",
                  [](const Request& self) { return self.run([](auto& it) { return it.value().await_ready(); }); });
    define_method(request, "finish", {}, "",
                  [](const Request& self) { self.run([](auto& it) { return it.value().await_resume(); }).value(); });
    define_method(request, "cancel", {}, "", [](const Request& self) { self.run([](auto& it) { it.reset(); }); });

    define_method(reader, "resolve", {"offset", "size"}, "Await it for a new array of the bytes.",
                  [](const Guarded<BufferReader>& self, uint64_t offset, uint32_t size) {
                      py::array_t<uint8_t> bytes{py::ssize_t(size)};
                      return resolve_into(self, offset, size,
                                          {bytes, {reinterpret_cast<std::byte*>(bytes.mutable_data()), size}});
                  });
    define_method(reader, "resolve_into", {"offset", "size", "output"},
                  "Await it for `output`, with its first `size` bytes written.",
                  [](const Guarded<BufferReader>& self, uint64_t offset, uint64_t size, const Output& output) {
                      return resolve_into(self, offset, size, output);
                  });
}

} // namespace

void bind_readers(py::module_& module, py::handle device) {
    const py::class_<Guarded<BufferReader>> reader(module, "BufferReader",
                                                   "Reads one buffer, one request at a time, and keeps it alive.");
    bind_requests<BufferReader>(reader);
    bind_awaiting(module, reader);
    define_method(device, "reader", {"buffer"}, "An unreadable buffer is reported by the reader's requests.",
                  [](SharedDevice& self, const BufferHandle& buffer) {
                      return Guarded(self, self.run([&](Device& it) { return it.reader(buffer); }));
                  });

    const py::class_<Guarded<ReadbackRing>> ring(module, "ReadbackRing",
                                                 "Readers of one buffer that deliver in order.");
    bind_requests<ReadbackRing>(ring);
    define_method(ring, "outstanding", {}, "How many requests are unfinished.", [](const Guarded<ReadbackRing>& self) {
        return self.run([](const ReadbackRing& it) { return it.outstanding(); });
    });
    define_method(device, "reader_ring", {"buffer", "depth"}, "`depth` is 3 unless given.",
                  [](SharedDevice& self, const BufferHandle& buffer, std::optional<uint16_t> depth) {
                      return Guarded(self,
                                     self.run([&](Device& it) { return it.reader_ring(buffer, depth.value_or(3)); }));
                  });
}

} // namespace verso::python
