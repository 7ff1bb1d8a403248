#include "platform/light_mutex.h"

namespace verso::platform {

void LightMutex::sleep_until_locked() {
    while (state_.exchange(contended, std::memory_order_acquire) != unlocked) state_.wait(contended);
}

/// libc++ looks the address up in a table of its own, and does not touch the object.
void LightMutex::wake_one(std::atomic<uint32_t>& state) { state.notify_one(); }

} // namespace verso::platform
