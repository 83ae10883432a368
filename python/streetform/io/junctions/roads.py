"""Finds the junctions of a road graph, and the direction of their arms.

Points are complex: longitude + i latitude in degrees, or east + i north in metres from an origin.
"""

import cmath
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

_METRES_PER_DEGREE = 111_195
# Lengths, in metres.
_REACH = 25  # from the centre to the point that an arm's heading aims at
_SHORTEST_ARM = 12
_ONE_JUNCTION = 12  # forks joined by less road than this are one junction
_WIDEST_MEDIAN = 30  # the same, when both are on one-way roads
_LARGEST_RADIUS = 22  # of a junction's forks about its centre; more is an interchange
_PLAIN_CLEARANCE = 40  # along the road, from a two-arm sample to a fork or an end
# Two roads out of a junction are one arm if their directions differ by less than:
_PARALLEL = math.radians(12)
_CARRIAGEWAYS = math.radians(45)  # for a slip road, or opposite one-way roads of one name
_SHARPEST = math.radians(20)  # between arms; less is a lane that peels off, and no junction

_Item = TypeVar("_Item", bound=Hashable)

Arms = list[complex]
"""A point on each arm of a junction, in metres from its centre."""


class _Edge(NamedTuple):
    name: str
    one_way: int  # 1 along the edge, -1 against it, 0 for traffic both ways
    link: bool


class _Exit(NamedTuple):
    edge: _Edge
    start: complex
    end: complex


class Roads:
    def __init__(self) -> None:
        self.locations: dict[int, complex] = {}
        self.edges: dict[int, dict[int, _Edge]] = defaultdict(dict)
        self.shunned: set[int] = set()
        """Nodes that no junction or sample may hold."""

    def add(
        self, nodes: Sequence[int], located: dict[int, complex], name: str, one_way: int, link: bool
    ) -> None:
        """Adds a road. Where it runs to a node that is not located, its arms are unknown."""
        self.locations |= located
        for a, b in pairwise(nodes):
            if a not in located or b not in located:
                self.shunned.update((a, b))
            elif a != b:
                self.edges[a][b] = _Edge(name, one_way, link)
                self.edges[b][a] = _Edge(name, -one_way, link)

    def junctions(self) -> list[Arms]:
        """Those of 3 to 6 arms."""
        forks = [node for node, edges in self.edges.items() if len(edges) > 2]
        found = (self._junction(group) for group in _groups(forks, self._close_forks))
        return [arms for arms in found if 3 <= len(arms) <= 6]

    def plain_places(self, count: int) -> list[Arms]:
        """Up to `count` two-arm points, spread evenly over the road that is far from any fork."""
        places = [
            place
            for node, edges in self.edges.items()
            if len(edges) != 2
            for chain in self._chains(node)
            if chain < chain[::-1] and self.shunned.isdisjoint(chain[1:-1])
            for place in self._along(chain)
        ]
        chosen = np.linspace(0, len(places), min(count, len(places)), endpoint=False, dtype=int)
        return [places[index] for index in chosen]

    def _chains(self, node: int) -> Iterator[list[int]]:
        """The nodes of each road from a fork or an end up to the next."""
        for neighbour in self.edges[node]:
            chain = [node, neighbour]
            while len(onward := self.edges[chain[-1]]) == 2:
                chain.append(next(n for n in onward if n != chain[-2]))
            yield chain

    def _line(self, nodes: Iterable[int], origin: complex) -> list[complex]:
        return [_metres(self.locations[node], origin) for node in nodes]

    def _distances(self, chain: list[int]) -> list[float]:
        steps = abs(np.diff(self._line(chain, self.locations[chain[0]])))
        return [0.0, *np.cumsum(steps)]

    def _close_forks(self, fork: int) -> Iterator[int]:
        for chain in self._chains(fork):
            ends = [self.edges[node].values() for node in (fork, chain[-1])]
            divided = all(any(edge.one_way for edge in end) for end in ends)
            limit = _WIDEST_MEDIAN if divided else _ONE_JUNCTION
            if len(ends[1]) > 2 and self._distances(chain)[-1] < limit:
                yield chain[-1]

    def _junction(self, forks: list[int]) -> Arms:
        """No arms, if the forks are not a junction to learn from."""
        centre = sum(self.locations[fork] for fork in forks) / len(forks)
        radius = max(map(abs, self._line(forks, centre)))
        if radius > _LARGEST_RADIUS or not self.shunned.isdisjoint(forks):
            return []
        exits = []
        for chain in (chain for fork in forks for chain in self._chains(fork)):
            if chain[-1] in forks and max(map(abs, self._line(chain, centre))) < _REACH:
                continue
            line = self._line(self._extended(chain, centre), centre)
            if abs(end := _at_reach(line)) > max(radius, _SHORTEST_ARM):
                exits.append(_Exit(self.edges[chain[0]][chain[1]], line[0], end))
        arms = [_aim(arm) for arm in _groups(exits, lambda a: (b for b in exits if _one_arm(a, b)))]
        if any(_angle(a, b) < _SHARPEST for a, b in combinations(arms, 2)):
            return []
        return arms

    def _extended(self, chain: list[int], centre: complex) -> list[int]:
        """The chain, continued straight on through other forks until it is out of reach."""
        nodes = list(chain)
        while abs((last := self._line(nodes[-2:], centre))[1]) < _REACH:
            onward = [node for node in self.edges[nodes[-1]] if node not in nodes]
            turns = [_angle(p - last[1], last[1] - last[0]) for p in self._line(onward, centre)]
            if not onward or (len(onward) > 1 and min(turns) > _CARRIAGEWAYS):
                break
            nodes.append(onward[np.argmin(turns)])
        return nodes

    def _along(self, chain: list[int]) -> Iterator[Arms]:
        distances = self._distances(chain)
        for at in np.arange(_PLAIN_CLEARANCE, distances[-1] - _PLAIN_CLEARANCE, _REACH):
            centre = complex(np.interp(at, distances, [self.locations[node] for node in chain]))
            line, ahead = self._line(chain, centre), int(np.searchsorted(distances, at))
            sides = (line[ahead:], line[:ahead][::-1])
            yield [_at_reach([0, *side]) for side in sides]


def _metres(location: complex, origin: complex) -> complex:
    offset = (location - origin) * _METRES_PER_DEGREE
    return complex(offset.real * math.cos(math.radians(origin.imag)), offset.imag)


def _angle(a: complex, b: complex) -> float:
    return abs(cmath.phase(a * b.conjugate()))


def _at_reach(line: Sequence[complex]) -> complex:
    """Where a line that starts within reach of the origin first leaves it, or else its end."""
    for inside, outside in pairwise(line):
        if abs(outside) >= _REACH:
            direction = (outside - inside) / abs(outside - inside)
            across = (inside / direction).imag
            return direction * complex(math.sqrt(_REACH**2 - across**2), across)
    return line[-1]


def _one_arm(a: _Exit, b: _Exit) -> bool:
    opposite = a.edge.one_way * b.edge.one_way < 0 and a.edge.name == b.edge.name
    limit = _CARRIAGEWAYS if opposite or a.edge.link or b.edge.link else _PARALLEL
    return _angle(a.end - a.start, b.end - b.start) < limit or _angle(a.end, b.end) < _PARALLEL


def _aim(arm: list[_Exit]) -> complex:
    """The middle of an arm's carriageways, its slip roads aside."""
    main = [road for road in arm if not road.edge.link] or arm
    return sum(road.end for road in main) / len(main)


def _groups(
    items: Iterable[_Item], neighbours: Callable[[_Item], Iterable[_Item]]
) -> list[list[_Item]]:
    """The connected components of a graph."""
    seen: set[_Item] = set()
    groups = []
    for item in items:
        group, waiting = [], [item]
        while waiting:
            if (member := waiting.pop()) not in seen:
                seen.add(member)
                group.append(member)
                waiting.extend(neighbours(member))
        if group:
            groups.append(group)
    return groups
