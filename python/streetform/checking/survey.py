"""What `check` and `reconstruct` share: the settings, and the findings that can stop a run."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streetform import _core, defaults
from streetform.checking.agreement import check_agreement
from streetform.checking.findings import Finding
from streetform.checking.sample import take_sample
from streetform.checking.size import check_extent, check_units
from streetform.checking.up import estimate_up
from streetform.checking.view import View
from streetform.classes import ClassSet, load_classes
from streetform.errors import InputError
from streetform.frames import Frame
from streetform.settings import Settings
from streetform.validation import validated

NEEDS_CLASSES = Finding(
    "labels",
    "the frames have labels",
    "say what they mean with classes= (--classes): "
    "urban, semantickitti, a TOML file, or free-solid to ignore them",
    "problem",
)


class Survey:
    """Takes a sample of `frames`, and settles the classes and the settings."""

    def __init__(
        self,
        frames: Iterable[Frame],
        classes: ClassSet | str | Path | None,
        up: str | Sequence[float] | None = None,
        crs: str | None = None,
        voxel_size: float = defaults.VOXEL_SIZE,
        tile_size: int = defaults.TILE_SIZE,
        origin: str | Sequence[float] | None = None,
    ) -> None:
        up = getattr(frames, "up", None) if up is None else up
        crs = crs or getattr(frames, "crs", None)
        given = {"voxel_size": voxel_size, "crs": crs, "tile_size": tile_size}
        if crs is not None:
            from streetform.io.crs import metric_crs

            metric_crs(crs)
        self.settings = validated(Settings, **given, up=defaults.UP if up is None else up)
        classes = getattr(frames, "classes", None) if classes is None else classes
        self.labels_known = classes is not None
        self.classes = load_classes("free-solid" if classes is None else classes)

        self.sample = take_sample(frames)
        self.is_labelled = any(frame.has_labels for frame in self.sample.frames.values())
        self.lacks_labels = not self.is_labelled and len(self.classes.classes) > 1
        posed = {i: f for i, f in self.sample.frames.items() if np.isfinite(f.pose).all()}
        views = {index: View(frame, self.classes) for index, frame in posed.items()}
        self.views = {index: view for index, view in views.items() if len(view.points)}
        poses = self.sample.poses
        if poses is None:
            poses = np.array([frame.pose for frame in self.sample.frames.values()])
        self.poses = poses[np.isfinite(poses).all(axis=(1, 2))]
        """Those that are finite: of all frames if they are known, else of the sample."""

        if up is None:
            seen = list(self.views.values())
            up, self._up = estimate_up(seen, self.poses[:, :3, 3], self.classes)
        else:
            name = up if isinstance(up, str) else ",".join(f"{x:g}" for x in self.settings.up)
            self._up = Finding("up", f"up is {name}, as given by the layout or --up")
        if origin is None:
            # The model is then the same wherever in the world it lies.
            origin = _first_position(self.poses[:, :3, 3], self.settings.voxel_size)
        self.settings = validated(Settings, **given, up=up, origin=origin)

    def facts(self) -> list[Finding]:
        """What the reader left out, which way is up, and whether the classes have no evidence."""
        notes = self.sample.source.notes if self.sample.source else ()
        findings = [*(Finding("pairing", note, level="note") for note in notes), self._up]
        if self.lacks_labels:
            text = (
                "the sampled frames have no labels, so where no other frame gives a class, the "
                f"model's is a guess, mostly {self.classes.names[1]!r}"
            )
            fix = "give labels, or use the classes free-solid (--classes)"
            findings.append(Finding("labels", text, fix, "note"))
        return findings

    def tests(self) -> list[Finding]:
        """The extent, the units and the poses."""
        voxel_size, source = self.settings.voxel_size, self.sample.source
        positions = self.poses[:, :3, 3] - self.settings.origin
        findings = [check_extent(positions, voxel_size)] if len(positions) else []
        if self.views:
            findings.append(check_units(list(self.views.values()), voxel_size, source is not None))
        if self.views and all(finding.level == "ok" for finding in findings):
            findings.append(check_agreement(self.views, source))
        return findings

    def notes(self, check: bool) -> tuple[str, ...]:
        """What a model should say of its input. With `check`, a problem raises InputError."""
        findings = self.facts() + (self.tests() if check else [])
        if problems := [str(finding) for finding in findings if finding.level == "problem"]:
            way_past = "If the input is right as it is, pass --no-check (check=False)"
            raise InputError(". ".join([*problems, way_past]))
        return tuple(str(finding) for finding in findings if finding.level == "note")


def _first_position(positions: NDArray[np.float64], voxel_size: float) -> list[float]:
    """A stray first pose, out of sight of the next, does not place the grid."""
    if not len(positions):
        return [0.0, 0.0, 0.0]
    steps = np.linalg.norm(np.diff(positions[:3], axis=0), axis=1) / voxel_size
    is_stray = len(steps) == 2 and steps[0] > _core.LONGEST_RAY >= steps[1]
    return list(map(float, positions[int(is_stray)]))
