"""The fixtures, shaders and steps that the tests of the device share."""

import numpy as np
import pytest
import verso
from verso import Usage

COVER = "void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0.5, 1); }"
TINT = """
layout(push_constant) uniform Constants { vec4 tint; };
layout(location = 0) out vec4 color;
void main() { color = tint; }
"""
SHOW = """
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 color;
void main() { color = texelFetch(picture, ivec2(gl_FragCoord.xy), 0); }
"""
SCALE = """
layout(local_size_x = 64) in;
layout(constant_id = 7) const float factor = 3;
layout(constant_id = 2) const int shift = 0;
layout(binding = 0) buffer Numbers { float numbers[]; };
void main() { numbers[gl_GlobalInvocationID.x] = numbers[gl_GlobalInvocationID.x] * factor + shift; }
"""
SPIN = """
layout(local_size_x = 1) in;
layout(push_constant) uniform Constants { uint rounds; };
layout(binding = 0) buffer State { uint state; };
void main() { uint x = state; for (uint i = 0; i < rounds; ++i) x = x * x + i; state = x; }
"""
READABLE = Usage.storage | Usage.readback
RED = np.array([1, 0, 0, 1], "f4")


@pytest.fixture(scope="module", params=["soft", "vulkan", "gles", "webgpu"])
def device(request):
    try:
        return verso.open_device(request.param)
    except verso.Error as error:
        pytest.skip(str(error))


@pytest.fixture
def soft():
    return verso.open_device("soft")


def pipeline_of(device, fragment, vertex=COVER, **options):
    shaders = verso.compile_glsl(vertex, "vertex"), verso.compile_glsl(fragment, "fragment")
    return device.create_pipeline(*shaders, **options)


def target_of(device, size=(8, 4), format="rgba8", **options):
    return device.create_texture(size, format, usage=Usage.target | Usage.sampled, **options)


def clear(device, texture, color):
    device.submit(device.begin_pass([{"texture": texture, "clear": color}]))


def noise(shape, dtype="u1"):
    return np.random.default_rng(1).integers(0, 120, shape).astype(dtype)


def slow_read(device, rounds=100_000_000):
    state = device.create_buffer(size=4, usage=READABLE)
    spin = device.create_compute_pipeline(verso.compile_glsl(SPIN, "compute"))
    device.dispatch(spin, groups=[device.create_group({0: state})], constants=np.uint32(rounds))
    return device.read_buffer(state)


def refusal_of(call, *arguments, **keywords):
    with pytest.raises(verso.Error) as caught:
        call(*arguments, **keywords)
    return caught.value.code
