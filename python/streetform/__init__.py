"""Complete, labelled 3D models from posed depth or LiDAR and noisy class scores."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streetform import sampling as sampling
    from streetform.checking.check import check as check
    from streetform.checking.findings import Check as Check
    from streetform.classes import ClassSet as ClassSet
    from streetform.classes import load_classes as load_classes
    from streetform.classes import load_prior as load_prior
    from streetform.errors import InputError as InputError
    from streetform.frames import DepthFrame as DepthFrame
    from streetform.frames import LidarScan as LidarScan
    from streetform.io.junctions.cases import read_case as read_case
    from streetform.io.readers import read_frames as read_frames
    from streetform.io.scans.deskewing import deskew as deskew
    from streetform.io.storage.model_folder import load as load
    from streetform.junction.evidence import JunctionEvidence as JunctionEvidence
    from streetform.junction.evidence import OccupancyGrid as OccupancyGrid
    from streetform.junction.inference import infer_junction as infer_junction
    from streetform.junction.layout import Layout as Layout
    from streetform.junction.learning import learn_junction_prior as learn_junction_prior
    from streetform.junction.prior import JunctionPrior as JunctionPrior
    from streetform.junction.result import Junction as Junction
    from streetform.mesh import Mesh as Mesh
    from streetform.model import FREE as FREE
    from streetform.model import OUTSIDE as OUTSIDE
    from streetform.model import Model as Model
    from streetform.model import Voxels as Voxels
    from streetform.motion import Motion as Motion
    from streetform.perception.classifier import Classifier as Classifier
    from streetform.perception.classifier import learn_classifier as learn_classifier
    from streetform.perception.scene_flow import stereo_flow as stereo_flow
    from streetform.perception.stereo import StereoCamera as StereoCamera
    from streetform.pipeline import BirdsEye as BirdsEye
    from streetform.pipeline import birds_eye as birds_eye
    from streetform.pipeline import find_junctions as find_junctions
    from streetform.prior import Cap as Cap
    from streetform.prior import Isotropic as Isotropic
    from streetform.prior import Polytope as Polytope
    from streetform.prior import Segment as Segment
    from streetform.prior import SurfacePrior as SurfacePrior
    from streetform.projection.labels import project_labels as project_labels
    from streetform.sampling import simplex as simplex
    from streetform.sampling.mixture import DirichletProcessMixture as DirichletProcessMixture
    from streetform.sampling.mixture import StudentMixture as StudentMixture
    from streetform.simulation.drive import simulate_drive as simulate_drive
    from streetform.surfaces.learning import LearnedSurfaces as LearnedSurfaces
    from streetform.surfaces.learning import learn_surface_prior as learn_surface_prior
    from streetform.volume.reconstruct import add_frames as add_frames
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
    "io.junctions.cases": ["read_case"],
    "junction.evidence": ["JunctionEvidence", "OccupancyGrid"],
    "junction.inference": ["infer_junction"],
    "junction.layout": ["Layout"],
    "junction.learning": ["learn_junction_prior"],
    "junction.prior": ["JunctionPrior"],
    "junction.result": ["Junction"],
    "sampling.mixture": ["DirichletProcessMixture", "StudentMixture"],
    "mesh": ["Mesh"],
    "model": ["FREE", "OUTSIDE", "Model", "Voxels"],
    "io.storage.model_folder": ["load"],
    "prior": ["Cap", "Isotropic", "Polytope", "Segment", "SurfacePrior"],
    "simulation.drive": ["simulate_drive"],
    "volume.solver": ["GapWarning", "Solution", "solve"],
    "volume.reconstruct": ["add_frames", "reconstruct"],
    "perception.classifier": ["Classifier", "learn_classifier"],
    "pipeline": ["BirdsEye", "birds_eye", "find_junctions"],
    "motion": ["Motion"],
    "perception.stereo": ["StereoCamera"],
    "perception.scene_flow": ["stereo_flow"],
    "surfaces.learning": ["LearnedSurfaces", "learn_surface_prior"],
    "checking.check": ["check"],
    "checking.findings": ["Check"],
    "projection.labels": ["project_labels"],
    "io.scans.deskewing": ["deskew"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
_SUBMODULES = {"sampling": "sampling", "simplex": "sampling.simplex"}
__all__ = sorted(_MODULES | _SUBMODULES)


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module(f"streetform.{_SUBMODULES[name]}")
    if name not in _MODULES:
        raise AttributeError(f"module 'streetform' has no attribute {name!r}")
    return getattr(import_module(f"streetform.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
