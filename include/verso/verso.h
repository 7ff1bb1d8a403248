#pragma once

#include <verso/open/open_device.h>
