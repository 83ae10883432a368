"""Complete, labelled 3D models from posed depth or LiDAR and noisy class scores."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streetform.classes import ClassSet as ClassSet
    from streetform.classes import load_classes as load_classes
    from streetform.classes import load_prior as load_prior
    from streetform.errors import InputError as InputError
    from streetform.frames import DepthFrame as DepthFrame
    from streetform.frames import LidarScan as LidarScan
    from streetform.io.readers import read_frames as read_frames
    from streetform.mesh import Mesh as Mesh
    from streetform.model import FREE as FREE
    from streetform.model import OUTSIDE as OUTSIDE
    from streetform.model import Model as Model
    from streetform.model import Voxels as Voxels
    from streetform.model import load as load
    from streetform.prior import Cap as Cap
    from streetform.prior import Isotropic as Isotropic
    from streetform.prior import Segment as Segment
    from streetform.prior import SurfacePrior as SurfacePrior
    from streetform.simulation.drive import simulate_drive as simulate_drive
    from streetform.volume.reconstruct import reconstruct as reconstruct
    from streetform.volume.solver import GapWarning as GapWarning
    from streetform.volume.solver import Solution as Solution
    from streetform.volume.solver import solve as solve

# Each name is imported on first use, which keeps `import streetform` and `--help` quick.
_EXPORTS = {
    "classes": ["ClassSet", "load_classes", "load_prior"],
    "errors": ["InputError"],
    "frames": ["DepthFrame", "LidarScan"],
    "io.readers": ["read_frames"],
    "mesh": ["Mesh"],
    "model": ["FREE", "OUTSIDE", "Model", "Voxels", "load"],
    "prior": ["Cap", "Isotropic", "Segment", "SurfacePrior"],
    "simulation.drive": ["simulate_drive"],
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
