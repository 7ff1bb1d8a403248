// The device. This room puts the others together, and is where each of Device's calls (device.cpp) enters its room,
// most of them through `create` or `enqueue`. Resources, passes, tickets and readers use the state too,
// so it outlives the Device: then it is closed, and has no driver.
#pragma once

#include "core/reads/reads.h"
#include "core/recording/commands.h"
#include "core/recording/passes.h"

namespace verso::core {

class DeviceState : public std::enable_shared_from_this<DeviceState> {
public:
    static Device open(std::unique_ptr<Driver> driver, const DeviceOptions& options, uint32_t first_count);
    static DeviceState& of(Device& device) { return *device.state_; }
    DeviceState(std::unique_ptr<Driver> driver, const DeviceOptions& options, uint32_t first_count);

    /// Makes a resource, and an owner for it. It never waits for the turn.
    template <class HandleType, class Part, class... Parameters, class... Arguments>
    Result<Owned<HandleType>> create(Result<HandleType> (Part::*call)(Parameters...), const Arguments&... arguments) {
        return scheduler_.serve([&]() -> Result<Owned<HandleType>> {
            const Result<HandleType> handle = (part<Part>().*call)(arguments...);
            tickets_.keep_polling();
            if (!handle) return handle.error();
            return Owned<HandleType>(*handle, shared_from_this());
        });
    }

    /// Adds a write, a command or a read to the queue.
    template <class T, class Part, class... Parameters, class... Arguments>
    [[gnu::always_inline]] Result<T> enqueue(Result<T> (Part::*call)(Parameters...), const Arguments&... arguments) {
        return scheduler_.serve_in_order([&] {
            tickets_.keep_polling();
            return (part<Part>().*call)(arguments...);
        });
    }

    /// Null if there was no memory, which loses the device.
    PassRecorder* begin_pass(const PassDesc& desc);
    Result<void> submit(PassRecorder* recorder);
    void end_pass(PassRecorder* recorder);
    BufferReader make_reader(const BufferHandle& buffer) { return reads_.make_reader(buffer); }
    void release(ResourceId id);

    const AdapterInfo& adapter() const { return factory_.adapter(); }
    Driver& driver() { return connection_.driver(); }
    MemoryUse memory_use();
    /// Advances, and says whether the device still works.
    bool flush();
    Result<void> send_all();
    Result<uint64_t> inspect(const BufferHandle& buffer, const std::function<void(const BufferRecord&)>& inspect);
    void poll() { tickets_.poll(); }
    void close();

private:
    template <class Part>
    Part& part() {
        return std::get<Part&>(std::tie(factory_, uploads_, commands_, reads_));
    }

    // By room. Each part is given those above it that it needs.

    DeviceMutex mutex_;
    Connection connection_;
    Registry registry_;
    Factory factory_;

    RowCopier copier_;
    StagingPool staging_;
    Slots slots_;
    Queue queue_;
    Tracker tracker_;
    Scheduler scheduler_;

    Encoder encoder_{tracker_, queue_};
    Uploads uploads_{mutex_, connection_, factory_, staging_, copier_, queue_, scheduler_, encoder_};
    Packer packer_{connection_.adapter.features, factory_, encoder_, uploads_};
    Commands commands_{connection_, factory_, scheduler_, encoder_, packer_};
    Passes passes_{connection_.traits, registry_, factory_, scheduler_, encoder_};

    ReadPlanner planner_{connection_, factory_, queue_, scheduler_, encoder_, packer_};
    Tickets tickets_;
    Reads reads_{connection_, factory_, slots_, scheduler_, planner_, tickets_};
};

} // namespace verso::core
