"""What became of the input."""

from pydantic import BaseModel, ConfigDict

from streetform import _core
from streetform.rays import name_of_id


class Summary(BaseModel):
    """Counts of frames, and of points or pixels."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    frames: int = 0
    skipped_frames: int = 0
    """Frames whose pose is not finite. They are not among `frames`."""
    used: int = 0
    invalid: int = 0
    """Missing, zero or not finite."""
    out_of_range: int = 0
    moving: int = 0
    sky: int = 0
    unknown_ids: dict[int, int] = {}
    """How often each id that the class set lacks occurred. Such points give geometry only."""
    remarks: tuple[str, ...] = ()
    """What the reader left out, and what the check estimated or doubted."""

    def notes(self) -> list[str]:
        """A sentence on each part of the input that was left out or had to be guessed."""
        unknown = ", ".join(
            f"{name_of_id(id_)} ({count:,} points)" for id_, count in self.unknown_ids.items()
        )
        candidates = {
            f"{self.skipped_frames} frames were skipped, because their poses are not finite": (
                self.skipped_frames
            ),
            f"{self.out_of_range:,} points were over {_core.LONGEST_RAY:.0f} voxels from their "
            "sensor; a larger voxel size reaches further": self.out_of_range,
            f"ids that the class set lacks gave geometry but no class: {unknown}": len(unknown),
        }
        return [*self.remarks, *(note for note, count in candidates.items() if count)]

    def __str__(self) -> str:
        read = self.used + self.invalid + self.out_of_range + self.moving + self.sky
        return (
            f"{self.frames:,} frames, {read:,} points read: {self.used:,} used, "
            f"{self.invalid:,} invalid, {self.out_of_range:,} out of range, "
            f"{self.moving:,} moving, {self.sky:,} sky"
        )
