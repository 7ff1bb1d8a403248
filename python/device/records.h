// What the device and its shaders tell of themselves. Each struct becomes a named tuple.
#pragma once

#include <verso/open/open_device.h>

#include "binding.h"

namespace verso::python {

py::object record_of(const AdapterInfo& adapter);
py::object record_of(const AdapterReport& report);
py::object record_of(const MemoryUse& use);
py::object record_of(const TextureInfo& info);
py::object record_of(const ShaderReflection& reflection);

void bind_records(py::module_& module);

} // namespace verso::python
