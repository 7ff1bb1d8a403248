#version 450

// Writes a 4:2:0 frame as a run of bytes, four to a texel, so that reading the target gives tight planes.
// The arithmetic is in integers, and so alike on every device.

layout(constant_id = 0) const bool interleaved = false; // NV12, not I420.
layout(constant_id = 1) const bool aligned = false;     // The width is a multiple of 8: no texel spans two rows.

layout(set = 0, binding = 0) uniform sampler2D frame;

layout(push_constant) uniform Constants {
    ivec2 size;
    int bytes_per_target_row;
} capture;

layout(location = 0) out vec4 four_bytes;

// BT.709 in limited range, times 65536.
const ivec3 to_y = ivec3(11966, 40254, 4064);
const ivec3 to_u = ivec3(-6596, -22188, 28784);
const ivec3 to_v = ivec3(28784, -26145, -2639);

ivec3 fetch(ivec2 pixel) { return ivec3(texelFetch(frame, min(pixel, capture.size - 1), 0).rgb * 255.0 + 0.5); }

int weigh(ivec3 color, ivec3 weights) { return color.r * weights.r + color.g * weights.g + color.b * weights.b; }

int luma(ivec2 pixel) { return (weigh(fetch(pixel), to_y) + (33 << 15)) >> 16; }

ivec3 block_sum(ivec2 block) {
    ivec2 pixel = block * 2;
    return fetch(pixel) + fetch(pixel + ivec2(1, 0)) + fetch(pixel + ivec2(0, 1)) + fetch(pixel + ivec2(1, 1));
}

int chroma(ivec3 sum, bool is_v) { return (weigh(sum, is_v ? to_v : to_u) + (257 << 17)) >> 18; }

ivec2 position_of(int index, int width) {
    int row = index / width;
    return ivec2(index - row * width, row);
}

// Which chroma sample a byte after the luma plane belongs to.
ivec2 block_of(int offset, out bool is_v) {
    ivec2 blocks = (capture.size + 1) >> 1;
    int count = blocks.x * blocks.y;
    is_v = interleaved ? (offset & 1) != 0 : offset >= count;
    return position_of(interleaved ? offset >> 1 : is_v ? offset - count : offset, blocks.x);
}

int byte_at(int offset, int luma_bytes) {
    if (offset < luma_bytes) return luma(position_of(offset, capture.size.x));
    bool is_v;
    ivec3 sum = block_sum(block_of(offset - luma_bytes, is_v));
    return chroma(sum, is_v);
}

ivec4 aligned_bytes_at(int offset, int luma_bytes) {
    const ivec2 next = ivec2(1, 0);
    if (offset < luma_bytes) {
        ivec2 pixel = position_of(offset, capture.size.x);
        return ivec4(luma(pixel), luma(pixel + next), luma(pixel + 2 * next), luma(pixel + 3 * next));
    }
    bool is_v;
    ivec2 block = block_of(offset - luma_bytes, is_v);
    ivec3 first = block_sum(block), second = block_sum(block + next);
    if (interleaved) return ivec4(chroma(first, false), chroma(first, true), chroma(second, false), chroma(second, true));
    return ivec4(chroma(first, is_v), chroma(second, is_v), chroma(block_sum(block + 2 * next), is_v),
                 chroma(block_sum(block + 3 * next), is_v));
}

void main() {
    int offset = int(gl_FragCoord.y) * capture.bytes_per_target_row + int(gl_FragCoord.x) * 4;
    int luma_bytes = capture.size.x * capture.size.y;
    ivec4 bytes = ivec4(0);
    if (aligned) {
        bytes = aligned_bytes_at(offset, luma_bytes);
    } else {
        for (int i = 0; i < 4; ++i) bytes = ivec4(bytes.yzw, byte_at(offset + i, luma_bytes));
    }
    four_bytes = vec4(bytes) / 255.0;
}
