"""What is known about a junction: an occupancy grid, flow vectors and tracks, in one frame."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streetform.errors import InputError
from streetform.validation import as_numbers

UNKNOWN, FREE, OCCUPIED = -1, 0, 1
OCCUPIED_ABOVE, FREE_BELOW = 0.65, 0.196  # the usual thresholds of a ROS map
MOST_ROWS, MOST_CELLS = 2_000_000, 64_000_000

_FINEST = 1e-4  # metres
_LARGEST = 1e9  # Metres, or metres a second. No map frame reaches it; markers of no data do.


@dataclass(frozen=True, eq=False, init=False)
class OccupancyGrid:
    """Square cells that are unknown, free or occupied, in the order of a ROS OccupancyGrid.

    `cells` may be bool (occupied), floats (the probability of occupied; NaN for unknown) or ROS
    integers (0 to 100; -1 for unknown). Integers that are all -1, 0 or 1 are taken as they are.
    """

    cells: NDArray[np.int8]
    """[row, column]: -1 unknown, 0 free, 1 occupied. Before the yaw, row 0 has the lowest y."""
    resolution: float
    """The side of a cell, in metres."""
    origin: tuple[float, float]
    """The outer corner of cell (0, 0)."""
    yaw_deg: float
    """The grid is turned counter-clockwise about its origin by this angle."""

    def __init__(
        self, cells: ArrayLike, resolution: float, origin: ArrayLike = (0, 0), yaw_deg: float = 0
    ) -> None:
        side = float(_finite(resolution, "the grid's resolution", ()))
        if side <= 0:
            raise InputError(f"the grid's resolution must be positive, not {side:g}")
        if side < _FINEST:
            raise InputError(f"the grid's resolution is {side:g} m, finer than {_FINEST:g} m")
        vars(self).update(
            resolution=side,
            origin=tuple(_finite(origin, "the grid's origin", (2,)).tolist()),
            yaw_deg=float(_finite(yaw_deg, "the grid's yaw", ())),
            cells=_read_only(_states(cells)),
        )


@dataclass(frozen=True, eq=False, init=False)
class JunctionEvidence:
    """Any mix of the three kinds of evidence, in metres. A part that holds nothing is None.

    `tracks` may also be given as a list of (n, 2) arrays of x, y in driving order.
    """

    grid: OccupancyGrid | None
    flow: NDArray[np.float64] | None
    """(N, 4) x, y, vx, vy."""
    tracks: NDArray[np.float64] | None
    """(N, 4) id, t, x, y, sorted by id and then time. The ids count from 0."""
    crs: str | None
    """The map projection that x and y are in, in a form that pyproj reads."""

    def __init__(
        self,
        grid: OccupancyGrid | None = None,
        flow: ArrayLike | None = None,
        tracks: ArrayLike | Sequence[ArrayLike] | None = None,
        crs: str | None = None,
    ) -> None:
        if not isinstance(crs, str | None):
            raise InputError(f'crs must be text such as "EPSG:32632", not {crs!r:.60}')
        if not isinstance(grid, OccupancyGrid | None):
            raise InputError(
                f"grid must be an OccupancyGrid(cells, resolution), not {type(grid).__name__}"
            )
        parts = {
            "grid": None if grid is None or grid.cells.max(initial=UNKNOWN) == UNKNOWN else grid,
            "flow": None if flow is None else _flow(flow),
            "tracks": None if tracks is None else _tracks(tracks),
        }
        if all(part is None for part in parts.values()):
            raise InputError(
                "there is no evidence: no known grid cell, no flow vector and no track"
            )
        vars(self).update(parts, crs=crs)


def states_from_probability(
    probability: NDArray[Any], free_below: float, occupied_above: float
) -> NDArray[np.int8]:
    """Each probability of being occupied as a cell's state; NaN is unknown."""
    states = np.full(probability.shape, UNKNOWN, np.int8)
    states[probability < free_below] = FREE
    states[probability > occupied_above] = OCCUPIED
    return states


def _states(cells: ArrayLike) -> NDArray[np.int8]:
    try:
        array = np.asarray(cells)
    except ValueError as error:
        raise InputError("the grid's rows must all have one length") from error
    array = as_numbers(array.view(np.uint8) if array.dtype == bool else array, "the grid")
    if array.ndim != 2:
        raise InputError(f"the grid must have shape (rows, columns), not {array.shape}")
    if array.size > MOST_CELLS:
        raise InputError(
            f"the grid has {array.size:,} cells, more than {MOST_CELLS:,}; crop it to the junction"
        )
    if np.ma.is_masked(cells):
        masked = np.ma.getmaskarray(np.ma.asarray(cells))
        return np.where(masked, np.int8(UNKNOWN), _states(np.where(masked, 0, array)))
    low, high = (extreme.reduce(array, axis=None, initial=0) for extreme in (np.fmin, np.fmax))
    is_float = array.dtype.kind == "f"
    lowest, highest = (0, 1) if is_float else (-1, 100)
    if low < lowest or high > highest:
        raise InputError(
            f"the grid holds the value {high if high > highest else low:g}, but floats must be "
            "probabilities (NaN for unknown) and integers 0 to 100 (-1 for unknown). For a map "
            "image, give its .yaml file, or pass 1 - image[::-1] / 255"
        )
    if is_float:
        return states_from_probability(array, FREE_BELOW, OCCUPIED_ABOVE)
    if high <= OCCUPIED:
        return array.astype(np.int8, order="C")
    states = states_from_probability(array, 100 * FREE_BELOW, 100 * OCCUPIED_ABOVE)
    states[array < 0] = UNKNOWN
    return states


def _flow(values: ArrayLike) -> NDArray[np.float64] | None:
    rows = _table(values, "flow", ("x", "y", "vx", "vy"))
    return _read_only(rows.astype(np.float64, order="C")) if len(rows) else None


def _tracks(values: Any) -> NDArray[np.float64] | None:
    rows = _table(
        _joined(values) if _is_curves(values) else values, "tracks", ("id", "t", "x", "y")
    )
    if not len(rows):
        return None
    # Sorted before they become floats, which could merge large integer ids and times.
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    tracks = rows.astype(np.float64, order="C")
    tracks[:, 0] = np.cumsum(np.r_[False, rows[1:, 0] != rows[:-1, 0]])
    return _read_only(tracks)


def _is_curves(values: Any) -> bool:
    if isinstance(values, list | tuple):
        first = next((item for item in values if not isinstance(item, Sized) or len(item)), 0)
        return as_numbers(first, "each item of tracks").ndim == 2
    return isinstance(values, np.ndarray) and values.ndim == 3


def _joined(curves: Sequence[ArrayLike]) -> NDArray[np.float64]:
    tables = [_table(curve, f"track {index}", ("x", "y")) for index, curve in enumerate(curves)]
    lengths = [len(table) for table in tables]
    _check_length(sum(lengths), "tracks")
    ids = np.repeat(np.arange(len(tables)), lengths)
    steps = np.arange(len(ids)) - np.searchsorted(ids, ids)
    return np.column_stack([ids, steps, np.concatenate([np.empty((0, 2)), *tables])])


def _table(values: ArrayLike, what: str, columns: tuple[str, ...]) -> NDArray[Any]:
    rows = as_numbers(values, what)
    if not rows.size:
        return np.empty((0, len(columns)))
    if rows.ndim != 2 or rows.shape[1] != len(columns):
        raise InputError(
            f"{what} must have shape (N, {len(columns)}) with the columns {', '.join(columns)}, "
            f"but has shape {rows.shape}"
        )
    _check_length(len(rows), what)
    limits = [np.inf if name in ("id", "t") else _LARGEST for name in columns]
    if not (usable := np.abs(rows) < limits).all():
        row, column = np.argwhere(~usable)[0]
        raise InputError(
            f"{what}: row {row} has {columns[column]} = {rows[row, column]:g}; "
            "remove the rows that hold no measurement"
        )
    return rows


def _check_length(rows: int, what: str) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"{what}: {rows:,} rows are more than {MOST_ROWS:,}; keep those near the junction"
        )


def _finite(values: ArrayLike, what: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
    array = as_numbers(values, what).astype(np.float64)
    if array.shape != shape or not (np.abs(array) < _LARGEST).all():
        wanted = "two finite numbers, x and y" if shape else "a finite number"
        raise InputError(f"{what} must be {wanted}, not {array}")
    return array


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(write=False)
    return array
