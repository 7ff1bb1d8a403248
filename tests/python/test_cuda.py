"""Batches that stay on the card, taken as a DLPack consumer takes them: by their capsule, on a stream of its own."""

import ctypes
import gc

import numpy as np
import pytest
import verso

CUDA = 2
EYES = [[0, 1, 9], [7, 2, 3], [-5, -4, 5]]


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("axes", ctypes.c_int32),
        ("type", ctypes.c_uint8 * 4),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    ]


class Consumer:
    def __init__(self):
        self.driver = ctypes.CDLL("libcuda.so.1")
        context, self.stream = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxPushCurrent_v2", context)
        self.call("cuStreamCreate", ctypes.byref(self.stream), 1)

    def call(self, name, *arguments):
        assert getattr(self.driver, name)(*arguments) == 0, name

    def take(self, array):
        assert array.__dlpack_device__() == (CUDA, 0)
        return array.__dlpack__(stream=self.stream.value)

    def read(self, capsule):
        open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(Tensor), ctypes.py_object, ctypes.c_char_p)
        tensor = open_capsule(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor").contents
        dtype = np.dtype(f"{'iuf'[tensor.type[0]]}{tensor.type[1] // 8}")
        shape, strides = tensor.shape[: tensor.axes], [dtype.itemsize * step for step in tensor.strides[: tensor.axes]]
        size, pinned = ctypes.c_size_t(shape[0] * strides[0]), ctypes.c_void_p()
        self.call("cuMemHostAlloc", ctypes.byref(pinned), size, 0)
        self.call("cuMemcpyAsync", pinned, ctypes.c_void_p(tensor.data), size, self.stream)
        self.call("cuStreamSynchronize", self.stream)
        return np.ndarray(shape, dtype, ctypes.string_at(pinned, size.value), strides=strides)


def square_on(backend):
    corners = [[-2, -2, 0], [2, -2, 0], [2, 2, 1], [-2, 2, 0]]
    return verso.Renderer(backend).from_meshes([verso.Mesh(corners, [[0, 1, 2], [0, 2, 3]], base_color=(1, 0.5, 0))])


def draw(scene, eyes=EYES, **options):
    return scene.draw_batch(verso.View(size=(21, 14), **options), cameras=verso.Cameras.look_at(eyes, (0, 0, 0)))


@pytest.fixture(scope="module")
def consumer():
    return Consumer()


@pytest.mark.parametrize("linear", [False, True])
def test_every_output_has_the_software_back_ends_bytes(consumer, linear):
    options = {"depth": True, "ids": True, "normals": True, "linear": linear}
    expected, actual = draw(square_on("soft"), **options), draw(square_on("cuda"), **options)
    for name in ["color", "depth", "ids", "normals"]:
        wanted, array = np.from_dlpack(getattr(expected, name)), getattr(actual, name)
        found = consumer.read(consumer.take(array))
        assert (array.shape, found.dtype) == (wanted.shape, wanted.dtype)
        assert wanted.any() and found.tobytes() == wanted.tobytes()


def test_several_objects_under_lights_with_shadows_have_those_bytes_too(consumer):
    outputs = ["color", "albedo", "uvs", "triangle_ids", "instance_ids", "object_ids"]
    lights = [verso.Light.directional((0.3, 0, -1)), verso.Light.point((0, 1, 4), 9)]
    corners, frames = np.array([[-1, -1, 2], [1, -1, 2], [0, 1, 3]]), []
    for backend in ("soft", "cuda"):
        scene = square_on(backend)
        scene.add(verso.Mesh(corners, [[0, 1, 2]], uvs=corners[:, :2], iridescence=1, anisotropy=0.5))
        frames.append(draw(scene, lights=lights, shadow=True, environment_rotation=40, **dict.fromkeys(outputs, True)))
    for name in outputs:
        wanted, found = getattr(frames[0], name), consumer.read(consumer.take(getattr(frames[1], name)))
        assert wanted.any() and found.dtype == wanted.dtype and np.array_equal(found, wanted), name


def test_a_tensor_outlasts_later_batches_and_its_renderer(consumer):
    scene = square_on("cuda")
    capsule = consumer.take(draw(scene).color)
    draw(scene, EYES[::-1])
    del scene
    gc.collect()
    assert np.array_equal(consumer.read(capsule), draw(square_on("soft")).color)


def test_memory_that_comes_back_serves_a_later_batch_and_spoils_none_that_is_held(consumer):
    scene, software = square_on("cuda"), square_on("soft")
    held = consumer.take(draw(scene).color)
    for eyes in [EYES[::-1], EYES[1:] + EYES[:1], EYES[::-1]]:
        assert np.array_equal(consumer.read(consumer.take(draw(scene, eyes).color)), draw(software, eyes).color)
    assert np.array_equal(consumer.read(held), draw(software).color)


def test_a_copy_is_refused():
    with pytest.raises(BufferError, match="as it is"):
        draw(square_on("cuda")).color.__dlpack__(dl_device=(1, 0))


class OnCard:
    """Gives its values only as a CUDA tensor does: to one who asks for a copy on the host."""

    def __init__(self, values):
        self.values = np.array(values)

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, *, dl_device, copy):
        assert dl_device == (1, 0) and copy
        return self.values.copy().__dlpack__()


def test_cameras_poses_and_vertices_may_be_cuda_tensors():
    def picture(array):
        mesh = verso.Mesh(array([[-2.0, -2, 0], [2, -2, 0], [2, 2, 1]]), array([[0, 1, 2]]))
        scene = verso.Renderer("soft").from_meshes([mesh])
        cameras, poses = verso.Cameras.look_at(array(EYES), (0, 0, 0)), array([[np.diag([0.5, 1, 1, 1])]] * 3)
        return scene.draw_batch(verso.View(size=(21, 14)), cameras=cameras, poses=poses).color

    assert picture(np.array).any() and np.array_equal(picture(OnCard), picture(np.array))
