#include "platform/machine.h"

#include <algorithm>
#include <thread>

namespace verso::platform {

uint32_t usable_cores() { return std::max(std::thread::hardware_concurrency(), 1u); }

bool may_have_gpu() { return true; }

std::string pci_address_of(const std::string& /*device_file*/) { return {}; }

} // namespace verso::platform
