"""From a model of a drive to the junctions along it. Nothing else joins the two halves."""

from streetform.pipeline.junctions import find_junctions
from streetform.pipeline.overhead import BirdsEye, birds_eye

__all__ = ["BirdsEye", "birds_eye", "find_junctions"]
