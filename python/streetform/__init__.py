"""Complete, labelled 3D models from posed depth or LiDAR and noisy class scores."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streetform.classes import ClassSet as ClassSet
    from streetform.errors import InputError as InputError

# Each name is imported on first use, which keeps `import streetform` and `--help` quick.
_EXPORTS = {
    "classes": ["ClassSet", "load_classes", "load_prior"],
    "errors": ["InputError"],
    "frames": ["DepthFrame", "LidarScan"],
    "io.readers": ["read_frames"],
    "mesh": ["Mesh"],
    "model": ["FREE", "OUTSIDE", "Model", "Voxels", "load"],
    "prior": ["Cap", "Isotropic", "Segment", "SurfacePrior"],
    "volume.solver": ["GapWarning", "Solution", "solve"],
    "volume.reconstruct": ["reconstruct"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'streetform' has no attribute {name!r}")
    return getattr(import_module(f"streetform.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
