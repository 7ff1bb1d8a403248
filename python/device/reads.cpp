// Reads, and their tickets.
#include "device/descriptors.h"

namespace verso::python {
namespace {

class Ticket {
public:
    /// `type` is that of the values, unless they are a texture's. `memory` is where they go, if that is the caller's.
    Ticket(SharedDevice& device, Readback readback, const char* type = "u1", py::object memory = {})
        : device_(device.shared_from_this()), memory_(std::move(memory)), readback_(std::move(readback)), type_(type) {}

    bool ready() const {
        return device_->run([&](Device&) { return readback_->ready(); });
    }

    /// In short waits, between which Ctrl+C takes effect.
    bool wait(Duration timeout = Duration::forever()) const {
        constexpr int64_t longest_nanoseconds = 50'000'000;
        for (int64_t left = timeout.nanoseconds();; left -= longest_nanoseconds) {
            const auto step = Duration::of_nanoseconds(double(std::min(left, longest_nanoseconds)));
            if (device_->run([&](Device&) { return readback_->wait(step); })) return true;
            if (left <= longest_nanoseconds) return false;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        }
    }

    /// Waits, and raises the reason if there are no bytes.
    Bytes bytes() const {
        wait();
        return readback_->bytes().value();
    }

    void copy_to(const Output& output, size_t row_stride) const {
        wait();
        if (const Result<ImageView> picture = readback_->pixels(); picture && row_stride == 0)
            expect_picture(output.owner, "output", picture->size, picture->format);
        device_->run([&](Device&) { return readback_->copy_to(output.bytes, row_stride); }).value();
    }

    /// The array needs neither the ticket nor the device, so any number can be kept.
    py::array keep(const std::optional<py::object>& type) const {
        const size_t length = bytes().size();
        const ArrayLayout layout = layout_to_keep(type);
        if (const Shared<const std::byte> shared = readback_->share().value()) {
            using Owner = Shared<const std::byte>;
            const py::capsule owner(new Owner(shared), [](void* kept) { delete static_cast<Owner*>(kept); });
            return array_over(shared.get(), layout, owner);
        }
        py::array_t<uint8_t> copy{py::ssize_t(length)};
        const MutableBytes memory(reinterpret_cast<std::byte*>(copy.mutable_data()), length);
        if (length != 0) copy_to({copy, memory}, 0);
        return array_over(memory.data(), layout, copy);
    }

    // These arrays keep this ticket alive, and so the device, whose memory they are.

    py::array borrow_bytes(const py::object& type) const {
        const Bytes all = bytes();
        return array_over(all.data(), flat_layout(all, py::dtype::from_args(type)), py::cast(this));
    }

    py::array borrow_pixels() const {
        wait();
        const ImageView picture = readback_->pixels().value();
        return array_over(picture.bytes.data(), layout_of(picture.size, picture.format), py::cast(this));
    }

private:
    /// Whoever names another type for a texture most likely expects a conversion, so that is refused.
    ArrayLayout layout_to_keep(const std::optional<py::object>& type) const {
        const Result<ImageView> picture = readback_->pixels();
        if (!picture)
            return flat_layout(readback_->bytes().value(), py::dtype::from_args(type.value_or(py::str(type_))));
        ArrayLayout layout = layout_of(picture->size, picture->format);
        if (type && !py::dtype::from_args(*type).equal(layout.type))
            throw py::type_error(py::str("the texels of {} are {}, not {}; call numpy(), and then astype or view")
                                     .format(info_of(picture->format).name, layout.type, py::dtype::from_args(*type)));
        return layout;
    }

    static ArrayLayout flat_layout(Bytes bytes, const py::dtype& type) {
        expect_device_type(type, "dtype");
        const auto item_bytes = size_t(type.itemsize());
        if (item_bytes == 0 || bytes.size() % item_bytes != 0)
            throw py::value_error(py::str("{} bytes do not make an array of {}").format(bytes.size(), type));
        return {type, {py::ssize_t(bytes.size() / item_bytes)}};
    }

    /// It is read-only, since on the software back end the bytes may still be the texture's own.
    static py::array array_over(const std::byte* bytes, const ArrayLayout& layout, py::handle owner) {
        py::array array(layout.type, layout.shape, bytes, owner);
        array.attr("setflags")(false);
        return array;
    }

    // The ticket goes before what it writes to, and before its device.
    std::shared_ptr<SharedDevice> device_;
    py::object memory_;
    Held<Readback> readback_;
    const char* type_;
};

/// A HostSlice that keeps its memory.
struct Destination {
    py::object memory;
    uint64_t offset = 0;

    HostSlice slice() const { return {*memory.cast<const HeldMemory&>().memory, offset}; }

    friend void read(const Given& given, Destination& to) {
        const auto [memory, offset] = split_slice(given);
        memory.instance<HeldMemory>("a verso.HostMemory");
        to = {memory.as<py::object>(), offset};
    }
};

struct BufferRange {
    const HeldBuffer* buffer = nullptr;
    uint64_t offset = 0;
    std::optional<uint64_t> size;

    /// A range that starts past the end is left for the device to refuse.
    uint64_t length() const { return size.value_or(buffer->size - std::min(offset, buffer->size)); }
};

} // namespace

template <>
inline constexpr auto fields_of<BufferRange> = std::to_array<Field<BufferRange>>({
    {"buffer", into<&BufferRange::buffer>, Passing::required},
    {"offset", into<&BufferRange::offset>, Passing::positional},
    {"size", into<&BufferRange::size>, Passing::positional},
});

namespace {

void bind_tickets(py::module_& module) {
    using Type = std::optional<py::object>;
    const py::class_<Ticket> ticket(
        module, "Readback",
        "The ticket of one read. Awaiting it gives the ticket, once it has bytes. Dropping it cancels the read.");
    define_method(ticket, "ready", {}, "Whether it has ended. Never blocks.",
                  [](const Ticket& self) { return self.ready(); });
    define_method(ticket, "wait", {"timeout"}, "Blocks until it ends, and gives False if the seconds ran out first.",
                  [](const Ticket& self, std::optional<Duration> timeout) {
                      return self.wait(timeout.value_or(Duration::forever()));
                  });
    define_method(ticket, "numpy", {"dtype"},
                  "Waits, and gives a read-only array to keep: (height, width, channels) of a texture's own type,\n"
                  "or a buffer's bytes as `dtype`.",
                  [](const Ticket& self, const Type& type) { return self.keep(type); });
    define_method(ticket, "bytes", {"dtype"},
                  "Waits, and borrows the bytes with no copy. They count against the staging budget while they last.",
                  [](const Ticket& self, const Type& type) { return self.borrow_bytes(type.value_or(py::str("u1"))); });
    define_method(ticket, "pixels", {}, "As `bytes`, in a texture's own shape and type.",
                  [](const Ticket& self) { return self.borrow_pixels(); });
    define_method(ticket, "copy_to", {"output", "row_stride"}, "Waits, and copies the bytes to your array.",
                  [](const Ticket& self, const Output& output, std::optional<size_t> row_stride) {
                      self.copy_to(output, row_stride.value_or(0));
                  });
    define_method(ticket, "__await__", {}, "", [](const Ticket& self) {
        return py::module_::import("verso._awaiting").attr("ticket_with_bytes")(&self).attr("__await__")();
    });
}

void bind_reads_into(py::module_& module, py::handle device) {
    const py::class_<HeldMemory> memory(module, "HostMemory", "An array of yours that reads can be delivered into.");
    define_method(device, "register_memory", {"memory"}, "Registering is slow: do it once. It keeps the array alive.",
                  [](SharedDevice& self, const Output& output) {
                      return HeldMemory{output.owner, Held(self.call(&Device::register_memory, output.bytes))};
                  });
    define_method(
        device, "readback_into", {"to", "texture", "region"}, "`to` is a HostMemory, or (memory, offset).",
        [](SharedDevice& self, const Destination& to, const TextureHandle& texture, std::optional<Region> region) {
            return Ticket(self, self.call(&Device::readback_into, to.slice(), texture, region), "u1", to.memory);
        });
    define_method(
        device, "read_texels_into", {"to", "texture"}, "`to` is a HostMemory, or (memory, offset).",
        [](SharedDevice& self, const Destination& to, const TextureHandle& texture, const Keywords<TexturePart>& part) {
            return Ticket(self, self.call(&Device::read_texels_into, to.slice(), texture, part), "u1", to.memory);
        });
    define_method(device, "read_buffer_into", {"to"}, "`to` is a HostMemory, or (memory, offset).",
                  [](SharedDevice& self, const Destination& to, const Keywords<BufferRange>& range) {
                      Readback read = self.call(&Device::read_buffer_into, to.slice(), *range.buffer->buffer,
                                                range.offset, range.length());
                      return Ticket(self, std::move(read), "u1", to.memory);
                  });
}

} // namespace

void bind_reads(py::module_& module, py::handle device) {
    bind_tickets(module);
    bind_reads_into(module, device);
    define_method(device, "readback", {"texture", "region"},
                  "RGBA8, from a linear RGBA8 or BGRA8 texture. `region` is (x, y, width, height), from the top left.",
                  [](SharedDevice& self, const TextureHandle& texture, std::optional<Region> region) {
                      return Ticket(self, self.call(&Device::readback, texture, region));
                  });
    define_method(device, "read_pixels", {"texture"}, "The whole picture as RGBA8, with floats clamped and rounded.",
                  [](SharedDevice& self, const TextureHandle& texture) {
                      return Ticket(self, self.call(&Device::read_pixels, texture));
                  });
    define_method(device, "read_texels", {"texture"}, "The stored texels. Depth comes as float32, stencil as uint8.",
                  [](SharedDevice& self, const TextureHandle& texture, const Keywords<TexturePart>& part) {
                      return Ticket(self, self.call(&Device::read_texels, texture, part));
                  });
    define_method(device, "read_buffer", {}, "Needs Usage.readback. Without a `size`, it reads to the end.",
                  [](SharedDevice& self, const Keywords<BufferRange>& range) {
                      return Ticket(
                          self, self.call(&Device::read_buffer, *range.buffer->buffer, range.offset, range.length()));
                  });
    define_method(device, "read_queries", {"set", "first", "count"}, "One uint64 for each query.",
                  [](SharedDevice& self, const QuerySetHandle& set, uint32_t first, uint32_t count) {
                      return Ticket(self, self.call(&Device::read_queries, set, first, count), "u8");
                  });
    define_method(device, "work_done", {}, "A ticket with no bytes, which ends when all work so far is done.",
                  [](SharedDevice& self) { return Ticket(self, self.run([](Device& it) { return it.work_done(); })); });
}

} // namespace verso::python
