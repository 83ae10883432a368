"""Between longitude and latitude on WGS 84 and the metres of a map projection.

Points are complex numbers: x + iy, or longitude + i latitude.
"""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streetform.errors import InputError
from streetform.io.crs import parse_crs

Points = NDArray[np.complex128]


class Projection:
    """A coordinate reference system whose x and y are metres on a map."""

    def __init__(self, crs: str) -> None:
        self._crs = parse_crs(crs).to_2d()
        if not self._crs.is_projected or self._crs.axis_info[0].unit_conversion_factor != 1:
            raise InputError(
                f"the CRS {crs!r:.60} is not a map projection in metres; give --crs the one "
                "that x and y are in, such as EPSG:32632. Longitude and latitude need none"
            )
        from pyproj import Transformer
        from pyproj.exceptions import ProjError

        try:
            self._transformer = Transformer.from_crs("EPSG:4326", self._crs, always_xy=True)
        except ProjError as error:
            raise InputError(
                f"the CRS {crs!r:.60} cannot be turned into longitude and latitude on WGS 84"
            ) from error

    def to_metres(self, degrees: Points) -> Points:
        return self._transform(degrees, "FORWARD")

    def to_degrees(self, metres: Points) -> Points:
        return self._transform(metres, "INVERSE")

    def east(self, degrees: Points) -> Points:
        """The unit vector that points east at each place."""
        step = self.to_metres(degrees + 1e-6) - self.to_metres(degrees - 1e-6)
        return np.asarray(step / np.abs(step))

    def covers(self, degrees: complex) -> bool:
        """Whether a place is within a degree of the area that the system is meant for."""
        if (area := self._crs.area_of_use) is None:
            return True
        span = area.east - area.west + 360 * (area.east < area.west)
        is_beside = (degrees.real - area.west + 1) % 360 <= span + 2
        return is_beside and area.south - 1 <= degrees.imag <= area.north + 1

    def proj_string(self) -> str:
        with warnings.catch_warnings(action="ignore"):  # It warns that WKT could say more.
            return self._crs.to_proj4().removesuffix(" +type=crs")

    def _transform(self, points: Points, direction: Any) -> Points:
        x, y = self._transformer.transform(
            points.real.tolist(), points.imag.tolist(), direction=direction
        )
        if not (finite := np.isfinite(x) & np.isfinite(y)).all():
            place = points[~finite][0]
            raise InputError(
                f"the place {place.real:.9g}, {place.imag:.9g} is outside {self._crs.name}"
            )
        return np.asarray(np.asarray(x) + 1j * np.asarray(y))


def utm_zone(degrees: complex) -> str:
    """The UTM system of a place."""
    zone = int((degrees.real + 180) % 360 // 6) + 1
    return f"EPSG:{(32600 if degrees.imag >= 0 else 32700) + zone}"
