// Reads frames from a renderer that has its own Vulkan device, without stalling it.
#include "renderer.h"

#include <verso/interop/vulkan.h>

#include <cstdio>

int main() {
    Renderer renderer({640, 480}, VK_FORMAT_B8G8R8A8_UNORM, VK_IMAGE_USAGE_TRANSFER_SRC_BIT);

    const verso::VulkanHost host{.get_instance_proc_addr = vkGetInstanceProcAddr,
                                 .instance = renderer.instance,
                                 .physical_device = renderer.physical_device,
                                 .device = renderer.device,
                                 .queue = renderer.queue,
                                 .queue_family = renderer.queue_family};
    verso::Device device = verso::adopt_vulkan_device(host).value();
    const verso::VulkanImage image{.image = renderer.image,
                                   .format = VK_FORMAT_B8G8R8A8_UNORM,
                                   .size = {640, 480},
                                   .layout = Renderer::resting_layout};
    const verso::Texture target = verso::wrap_vulkan_image(device, image).value();

    renderer.draw({.float32 = {1, 0, 0, 1}});
    const verso::Readback frame = device.readback(target).value(); // Returns at once.
    renderer.draw({.float32 = {0, 0, 1, 1}});

    frame.wait();
    const verso::Bytes rgba = frame.bytes().value();
    std::printf("The first frame's corner is %d %d %d.\n", int(rgba[0]), int(rgba[1]), int(rgba[2]));
}
