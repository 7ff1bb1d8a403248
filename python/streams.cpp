// Streams: a frame for each view, from batches that are drawn ahead.
#include "scenes.h"

#include <algorithm>
#include <chrono>
#include <deque>

namespace verso::python {
namespace {

/// Chooses how many views go into a batch. It starts with one, and adds more only while batches follow each other
/// quickly. So a first frame, a slow source of views and an interrupt never wait long.
class Pace {
public:
    size_t views_at_once(Size size) const { return std::min<size_t>(count_, scene::good_batch_size(size)); }

    void note_batch(size_t views) {
        using namespace std::chrono_literals;
        const auto now = std::chrono::steady_clock::now();
        const auto since_last = now - std::exchange(last_, now);
        if (since_last < 25ms) count_ = std::max(count_, 2 * views);
        if (since_last > 100ms) count_ = std::max<size_t>(views / 2, 1);
    }
    void start_over() { count_ = 1; }

private:
    size_t count_ = 1;
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Draws ahead of the frame that it yields, so that the device works while Python does. An error takes its turn among
/// them.
class FrameStream {
public:
    FrameStream(std::shared_ptr<Scene> scene, const py::iterable& views)
        : scene_(std::move(scene)), views_(py::iter(views)) {}
    FrameStream(const FrameStream&) = delete;
    FrameStream& operator=(const FrameStream&) = delete;
    ~FrameStream() { scene_->studio->drop(pending_); }

    Frame next() {
        if (PyErr_CheckSignals() != 0) throw py::error_already_set(); // No bytecode runs inside `list(stream)`.
        if (std::exchange(running_, true)) throw py::value_error("this stream is already running");
        const std::shared_ptr<void> stop_running(nullptr, [this](void*) { running_ = false; });
        if (!arrived_) receive_batch();
        const bool is_copied = arrived_->view_count > most_views_sharing;
        const scene::Frame frame = arrived_->view(next_view_);
        if (++next_view_ == arrived_->view_count) arrived_.reset();
        return is_copied ? Frame(scene::Frame(frame), Frame::Kind::one_view) : Frame(frame, Frame::Kind::one_view);
    }

    /// Shows the collector what a stream holds: its views often come from a generator of the object that keeps it.
    static void join_collection(PyHeapTypeObject* heap_type) {
        PyTypeObject& type = heap_type->ht_type;
        type.tp_flags |= Py_TPFLAGS_HAVE_GC;
        type.tp_traverse = [](PyObject* self, visitproc visit, void* arg) {
            Py_VISIT(Py_TYPE(self));
            if (const FrameStream* stream = inside(self)) {
                Py_VISIT(stream->views_.ptr());
                Py_VISIT(stream->raised_.ptr());
            }
            return 0;
        };
        type.tp_clear = [](PyObject* self) {
            if (FrameStream* stream = inside(self)) stream->views_ = stream->raised_ = py::object();
            return 0;
        };
        type.tp_dealloc = [](PyObject* self) {
            PyObject_GC_UnTrack(self); // pybind11 does not, before 2.11.
            Py_TYPE(self)->tp_base->tp_dealloc(self);
        };
    }

private:
    static constexpr size_t most_pending = 3;
    /// A frame in its batch's memory keeps all of that. So the frames of a larger batch, which are small, are copied.
    static constexpr uint32_t most_views_sharing = 4;

    /// Null until it is constructed.
    static FrameStream* inside(PyObject* self) {
        const auto held = reinterpret_cast<py::detail::instance*>(self)->get_value_and_holder();
        return held.holder_constructed() ? held.value_ptr<FrameStream>() : nullptr;
    }

    /// Or else throws what ends the stream.
    void receive_batch() {
        draw_ahead();
        if (!pending_->empty()) {
            scene::PendingFrame oldest = std::move(pending_->front());
            pending_->pop_front();
            arrived_ = scene_->studio->take_turn([&] { return std::move(oldest).finish().value(); });
            next_view_ = 0;
            return;
        }
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
        if (const py::object raised = std::move(raised_)) {
            PyErr_SetObject(py::type::handle_of(raised).ptr(), raised.ptr());
            throw py::error_already_set();
        }
        throw py::stop_iteration();
    }

    void draw_ahead() try {
        while (!error_ && pending_->size() < most_pending) {
            const size_t count = gather_batch();
            if (count == 0) return;
            Result<scene::PendingFrame> frames = scene_->studio->take_turn([&] { return submit(count); });
            if (is_busy(frames) && !pending_->empty()) return;
            if (!frames && count > 1) { // The views before the one at fault still get their frames.
                pace_.start_over();
                continue;
            }
            taken_.erase(taken_.begin(), taken_.begin() + ptrdiff_t(count));
            snapshots_.erase(snapshots_.begin(), snapshots_.begin() + ptrdiff_t(count));
            pending_->push_back(std::move(frames).value());
            pace_.note_batch(count);
            if (pending_->front().ready()) return; // Drawing further ahead would gain nothing.
        }
    } catch (...) {
        error_ = std::current_exception();
    }

    /// Returns how many of the views that are taken make the next batch.
    size_t gather_batch() {
        if (taken_.empty() && !take_view()) return 0;
        const size_t most = scene_->has_changing_vertices ? 1 : pace_.views_at_once(taken_.front().settings.size);
        size_t count = 1;
        while (count < most && (count < taken_.size() || take_view()) &&
               scene::can_share_batch(taken_[count].settings, taken_.front().settings) &&
               snapshots_[count]->scene.has_objects_of(snapshots_.front()->scene))
            ++count;
        return count;
    }

    Result<scene::PendingFrame> submit(size_t count) {
        const std::span views(taken_.data(), count);
        Snapshot& first = *snapshots_.front();
        SceneOf scene_of;
        if (snapshots_[count - 1].get() != &first) // A snapshot never comes back.
            scene_of = [&](size_t view) -> const scene::Scene& { return snapshots_[view]->scene; };
        const std::vector settings = scene_of ? prepare(views, scene_of) : first.prepare(views);
        return scene_->studio->renderer.submit_batch(first.scene, {.views = settings, .scene_of = scene_of});
    }

    bool take_view() {
        if (raised_ || !views_) return false;
        const auto item = py::reinterpret_steal<py::object>(PyIter_Next(views_.ptr()));
        if (item && py::isinstance<View>(item)) {
            snapshots_.push_back(scene_->snapshot());
            taken_.push_back(item.cast<View>());
            return true;
        }
        if (item) PyErr_SetString(PyExc_TypeError, "a stream takes verso.View objects; wrap a camera as View(camera)");
        if (PyErr_Occurred() != nullptr) {
            const py::error_already_set error;
            raised_ = error.value();
            if (error.trace()) PyException_SetTraceback(raised_.ptr(), error.trace().ptr());
        }
        return false;
    }

    std::shared_ptr<Scene> scene_;
    py::object views_;
    std::vector<View> taken_;               ///< Not yet drawn.
    std::vector<SharedSnapshot> snapshots_; ///< For each of those.
    Pace pace_;
    std::unique_ptr<std::deque<scene::PendingFrame>> pending_ = std::make_unique<std::deque<scene::PendingFrame>>();
    std::optional<scene::Frame> arrived_; ///< A batch with frames left to yield.
    uint32_t next_view_ = 0;
    std::exception_ptr error_;
    py::object raised_; ///< By the views. Inside `error_`, its traceback would be hidden from the collector.
    bool running_ = false;
};

} // namespace

py::object make_stream(std::shared_ptr<Scene> scene, const py::iterable& views) {
    return py::cast(std::make_unique<FrameStream>(std::move(scene), views));
}

void bind_streams(py::module_& module) {
    py::class_<FrameStream>(module, "FrameStream", py::custom_type_setup(FrameStream::join_collection))
        .def("__iter__", [](const py::object& self) { return self; })
        .def("__next__", &FrameStream::next);
}

} // namespace verso::python
