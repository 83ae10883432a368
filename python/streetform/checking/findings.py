"""What a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    topic: str
    """One of frames, pairing, units, poses, up, labels, extent and memory."""
    text: str
    fix: str = ""
    """What to change, with the flag if there is one."""
    level: Literal["ok", "note", "problem"] = "ok"
    """A note is worth reading; a problem stops a reconstruction."""

    def __str__(self) -> str:
        return f"{self.text}; {self.fix}" if self.fix else self.text


@dataclass(frozen=True)
class Check:
    findings: tuple[Finding, ...]
    up: tuple[float, float, float]
    """The direction that a reconstruction would take as up."""
    memory: int
    """An estimate of the bytes that it would need."""

    @property
    def problems(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.level == "problem")

    def __str__(self) -> str:
        return "\n".join(f"{f.level:8}{f.topic:8} {f}" for f in self.findings)


def rough(value: float) -> str:
    """Three significant digits, with no exponent for everyday sizes."""
    return f"{float(f'{value:.3g}'):,.12g}"
