from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native_device import Aspect, Device, ShowAs, Texture

__version__: str

class Error(Exception):
    code: str

class Camera:
    @staticmethod
    def look_at(
        eye: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike | None = None,
        fov: float = 30,
        ortho_height: float | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera: ...
    @staticmethod
    def opencv(
        intrinsics: ArrayLike,
        *,
        world_to_camera: ArrayLike | None = None,
        camera_to_world: ArrayLike | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera: ...
    @staticmethod
    def opengl(
        *,
        world_to_camera: ArrayLike | None = None,
        camera_to_world: ArrayLike | None = None,
        fov: float = 30,
        ortho_height: float | None = None,
        intrinsics: ArrayLike | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera: ...
    def camera_to_world(self, convention: Literal["opencv", "opengl"]) -> NDArray[np.float64]: ...
    def world_to_camera(self, convention: Literal["opencv", "opengl"]) -> NDArray[np.float64]: ...
    def intrinsics(self, size: tuple[int, int]) -> NDArray[np.float64]: ...

class Cameras:
    @staticmethod
    def look_at(
        eye: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike | None = None,
        fov: ArrayLike = 30,
        ortho_height: ArrayLike | None = None,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
    ) -> Cameras: ...
    @staticmethod
    def opencv(
        intrinsics: ArrayLike,
        *,
        world_to_camera: ArrayLike | None = None,
        camera_to_world: ArrayLike | None = None,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
    ) -> Cameras: ...
    @staticmethod
    def opengl(
        *,
        world_to_camera: ArrayLike | None = None,
        camera_to_world: ArrayLike | None = None,
        fov: ArrayLike = 30,
        ortho_height: ArrayLike | None = None,
        intrinsics: ArrayLike | None = None,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
    ) -> Cameras: ...
    def camera_to_world(self, convention: Literal["opencv", "opengl"]) -> NDArray[np.float64]: ...
    def world_to_camera(self, convention: Literal["opencv", "opengl"]) -> NDArray[np.float64]: ...
    def intrinsics(self, size: tuple[int, int]) -> NDArray[np.float64]: ...
    def __init__(self, cameras: Sequence[Camera]) -> None: ...
    def save(
        self,
        path: str | PathLike[str],
        size: tuple[int, int],
        files: Sequence[str | PathLike[str]],
        *,
        depth_files: Sequence[str | PathLike[str]] | None = None,
    ) -> None: ...
    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, index: int, /) -> Camera: ...
    @overload
    def __getitem__(self, index: slice, /) -> Cameras: ...

class Light:
    @staticmethod
    def directional(
        direction: ArrayLike, intensity: float = 3, *, color: ArrayLike = (1, 1, 1), shadows: bool = True
    ) -> Light: ...
    @staticmethod
    def point(
        position: ArrayLike,
        intensity: float,
        *,
        color: ArrayLike = (1, 1, 1),
        range: float | None = None,
        shadows: bool = True,
    ) -> Light: ...
    @staticmethod
    def spot(
        position: ArrayLike,
        direction: ArrayLike,
        intensity: float,
        *,
        cone: float = 45,
        inner_cone: float | None = None,
        color: ArrayLike = (1, 1, 1),
        range: float | None = None,
        shadows: bool = True,
    ) -> Light: ...

class Environment: ...

class View:
    def __init__(
        self,
        camera: Camera | None = None,
        size: tuple[int, int] = (1024, 1024),
        *,
        color: bool = True,
        depth: bool = False,
        ids: bool = False,
        normals: bool = False,
        albedo: bool = False,
        uvs: bool = False,
        triangle_ids: bool = False,
        instance_ids: bool = False,
        object_ids: bool = False,
        background: Literal["transparent", "sky"] | tuple[float, float, float] = "transparent",
        exposure: float = 0,
        tonemap: Literal["neutral", "aces", "none"] = "neutral",
        linear: bool = False,
        lights: Sequence[Light] = (),
        model_lights: Literal["on", "off", "shadows"] = "on",
        environment: Environment | None = None,
        environment_rotation: float = 0,
        environment_intensity: float = 1,
        shadow: bool = False,
        floor: float | None = None,
    ) -> None: ...

class Mesh:
    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        smooth: bool = False,
        tangents: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        texture: NDArray[np.uint8] | None = None,
        maps: Mapping[str, NDArray[np.uint8]] = ...,
        base_color: Sequence[float] = (1, 1, 1, 1),
        metallic: float = 0,
        roughness: float = 0.5,
        emissive: Sequence[float] = (0, 0, 0),
        normal_scale: float = 1,
        occlusion_strength: float = 1,
        ior: float = 1.5,
        specular: float = 1,
        specular_color: Sequence[float] = (1, 1, 1),
        clearcoat: float = 0,
        clearcoat_roughness: float = 0,
        clearcoat_normal_scale: float = 1,
        sheen_color: Sequence[float] = (0, 0, 0),
        sheen_roughness: float = 0,
        transmission: float = 0,
        thickness: float = 0,
        attenuation_color: Sequence[float] = (1, 1, 1),
        attenuation_distance: float = 0,
        dispersion: float = 0,
        iridescence: float = 0,
        iridescence_ior: float = 1.3,
        iridescence_thickness_min: float = 100,
        iridescence_thickness_max: float = 400,
        anisotropy: float = 0,
        anisotropy_rotation: float = 0,
        unlit: bool = False,
        name: str = "",
    ) -> None: ...

class Frame:
    @property
    def color(self) -> NDArray[Any]: ...
    @property
    def depth(self) -> NDArray[np.float32]: ...
    @property
    def ids(self) -> NDArray[np.uint32]: ...
    @property
    def normals(self) -> NDArray[np.float32]: ...
    @property
    def albedo(self) -> NDArray[np.uint8]: ...
    @property
    def uvs(self) -> NDArray[np.float32]: ...
    @property
    def triangle_ids(self) -> NDArray[np.uint32]: ...
    @property
    def instance_ids(self) -> NDArray[np.uint32]: ...
    @property
    def object_ids(self) -> NDArray[np.uint32]: ...

class DeviceArray:
    @property
    def shape(self) -> tuple[int, ...]: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...

class DeviceFrame:
    @property
    def color(self) -> DeviceArray | NDArray[Any]: ...
    @property
    def depth(self) -> DeviceArray | NDArray[np.float32]: ...
    @property
    def ids(self) -> DeviceArray | NDArray[np.uint32]: ...
    @property
    def normals(self) -> DeviceArray | NDArray[np.float32]: ...
    @property
    def albedo(self) -> DeviceArray | NDArray[np.uint8]: ...
    @property
    def uvs(self) -> DeviceArray | NDArray[np.float32]: ...
    @property
    def triangle_ids(self) -> DeviceArray | NDArray[np.uint32]: ...
    @property
    def instance_ids(self) -> DeviceArray | NDArray[np.uint32]: ...
    @property
    def object_ids(self) -> DeviceArray | NDArray[np.uint32]: ...

class FrameStream:
    def __iter__(self) -> FrameStream: ...
    def __next__(self) -> Frame: ...

class SceneObject:
    visible: bool
    @property
    def id(self) -> int: ...
    @property
    def nodes(self) -> range: ...
    @property
    def to_world(self) -> NDArray[np.float64]: ...
    @property
    def animations(self) -> list[tuple[str, float]]: ...
    def place(self, to_world: ArrayLike) -> None: ...
    def animate(self, name_or_index: str | int, seconds: float) -> None: ...
    def remove(self) -> None: ...

class Scene:
    def add(self, source: Scene | SceneObject | Mesh, to_world: ArrayLike | None = None) -> SceneObject: ...
    @property
    def objects(self) -> list[SceneObject]: ...
    @property
    def node_names(self) -> list[str]: ...
    @property
    def node_parents(self) -> list[int | None]: ...
    @property
    def node_matrices(self) -> NDArray[np.float64]: ...
    @property
    def animations(self) -> list[tuple[str, float]]: ...
    @property
    def variants(self) -> list[str]: ...
    @property
    def bounds(self) -> NDArray[np.float64]: ...
    def camera(self, name_or_index: str | int) -> Camera: ...
    def fit_camera(
        self,
        size: tuple[int, int] = (1024, 1024),
        *,
        azimuth: float | None = None,
        elevation: float | None = None,
        fov: float = 30,
        ortho: bool = False,
        fill: float = 0.9,
        shadow: bool = False,
    ) -> Camera: ...
    def surround(
        self,
        count: int,
        size: tuple[int, int] = (1024, 1024),
        *,
        elevations: tuple[float, float] = (-90, 90),
        fov: float = 30,
        ortho: bool = False,
        fill: float = 0.9,
        shadow: bool = False,
    ) -> Cameras: ...
    def animate(self, name_or_index: str | int, seconds: float) -> None: ...
    def place(self, node: int, to_world: ArrayLike) -> None: ...
    def positions(self, node: int, *, primitive: int | None = None) -> NDArray[np.float64]: ...
    def update_vertices(
        self,
        node: int,
        positions: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        primitive: int | None = None,
    ) -> None: ...
    def render(self, view: View = ...) -> Frame: ...
    def render_batch(
        self,
        views: Iterable[View] | View,
        *,
        cameras: Cameras | None = None,
        poses: ArrayLike | None = None,
        nodes: Sequence[int] | None = None,
        weights: dict[int, ArrayLike] | None = None,
        animation: str | int | None = None,
        seconds: ArrayLike | None = None,
        placements: dict[SceneObject, ArrayLike] | None = None,
        visible: dict[SceneObject, ArrayLike] | None = None,
    ) -> Frame: ...
    def draw(self, view: View) -> Texture: ...
    def draw_batch(
        self,
        views: Iterable[View] | View,
        *,
        cameras: Cameras | None = None,
        poses: ArrayLike | None = None,
        nodes: Sequence[int] | None = None,
        weights: dict[int, ArrayLike] | None = None,
        animation: str | int | None = None,
        seconds: ArrayLike | None = None,
        placements: dict[SceneObject, ArrayLike] | None = None,
        visible: dict[SceneObject, ArrayLike] | None = None,
    ) -> DeviceFrame: ...
    def stream(self, views: Iterable[View]) -> FrameStream: ...

class Renderer:
    def __init__(
        self,
        backend: Literal["auto", "soft", "vulkan", "gles", "webgpu", "cuda"] = "auto",
        *,
        adapter: str = "",
        samples: int = 4,
        threads: int = 0,
        environment: str | PathLike[str] | NDArray[Any] | None = None,
        device: Device | None = None,
    ) -> None: ...
    @property
    def device(self) -> Device: ...
    @property
    def backend(self) -> str: ...
    @property
    def adapter(self) -> str: ...
    def load(
        self,
        path: str | PathLike[str],
        *,
        asset_root: str | PathLike[str] | None = None,
        up: Literal["x", "y", "z", "-x", "-y", "-z"] = "y",
        point_size: float | None = None,
        variant: str | int | None = None,
    ) -> Scene: ...
    def from_bytes(
        self,
        data: bytes | bytearray | memoryview,
        *,
        asset_root: str | PathLike[str] | None = None,
        up: Literal["x", "y", "z", "-x", "-y", "-z"] = "y",
        point_size: float | None = None,
        variant: str | int | None = None,
    ) -> Scene: ...
    def environment(self, source: str | PathLike[str] | NDArray[Any]) -> Environment: ...
    def scene(self) -> Scene: ...
    def from_meshes(self, meshes: Sequence[Mesh]) -> Scene: ...
    def sample(self) -> Scene: ...

class Comparison:
    @property
    def matches(self) -> bool: ...
    @property
    def different(self) -> int: ...
    @property
    def unexplained(self) -> int: ...
    @property
    def max_difference(self) -> int: ...
    @property
    def psnr(self) -> float: ...
    def __bool__(self) -> bool: ...

def compare(
    a: NDArray[np.uint8 | np.uint16], b: NDArray[np.uint8 | np.uint16], tolerance: Literal["gpu", "exact"] = "gpu"
) -> Comparison: ...
def load_image(path: str | PathLike[str]) -> NDArray[Any]: ...
@overload
def save_image(
    path: str | PathLike[str],
    device: Device,
    texture: Texture,
    *,
    region: tuple[int, int, int, int] | None = None,
    level: int = 0,
    layer: int = 0,
    aspect: Aspect | str = "automatic",
    show_as: ShowAs | str = "automatic",
    range: tuple[float, float] | None = None,
) -> None: ...
@overload
def save_image(path: str | PathLike[str], image: NDArray[np.uint8 | np.uint16] | NDArray[np.floating[Any]]) -> None: ...
