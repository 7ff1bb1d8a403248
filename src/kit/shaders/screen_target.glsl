// What ScreenPass gives a compute shader.

layout(local_size_x = 32, local_size_y = 4) in;
layout(set = 0, binding = 1, rgba8) uniform writeonly image2D target;
