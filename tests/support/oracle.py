"""The published energy as a cone program, for cvxpy. It shares nothing with the solver."""

import itertools

import cvxpy as cp
import numpy as np

import streetform as sf


def surface_cost(shape, normals):
    """The total over rows of `normals`. The support function of an intersection of two balls is
    the infimal convolution of theirs."""
    total = shape.cost * cp.sum(cp.norm(normals, axis=1))
    if isinstance(shape, sf.Segment):
        total += shape.half_length * cp.sum(cp.abs(normals[:, 2]))
    if isinstance(shape, sf.Cap):
        big = (shape.radius**2 + shape.height**2) / (2 * shape.height)
        part = cp.Variable(normals.shape)
        total += shape.radius * cp.sum(cp.norm(normals - part, axis=1))
        total += big * cp.sum(cp.norm(part, axis=1)) + (shape.height - big) * cp.sum(part[:, 2])
    if isinstance(shape, sf.Polytope):
        total += cp.sum(cp.max(normals @ np.array(shape.vertices).T, axis=1))
    return total


def minimum(unary, prior, indicator=None):
    """The least energy; with `indicator`, over the transitions alone."""
    *shape, count = unary.shape
    index = np.arange(np.prod(shape)).reshape(shape)
    if indicator is None:
        x = cp.Variable((index.size, count), nonneg=True)
        constraints = [cp.sum(x, axis=1) == 1]
    else:
        x = indicator.reshape(-1, count).astype(float)
        x, constraints = x / x.sum(axis=1, keepdims=True), []
    labels = range(count)
    flow = {
        pair: cp.Variable((index.size, 3), nonneg=True)
        for pair in itertools.product(labels, labels)
    }
    for axis in range(3):
        here, there = np.delete(index, -1, axis).ravel(), np.delete(index, 0, axis).ravel()
        constraints += [f[index.take(-1, axis).ravel(), axis] == 0 for f in flow.values()]
        for i in labels if here.size else ():
            constraints.append(sum(flow[i, j][here, axis] for j in labels) == x[here, i])
            constraints.append(sum(flow[j, i][here, axis] for j in labels) == x[there, i])
    energy = cp.sum(cp.multiply(unary.reshape(-1, count), x))
    for i, j in itertools.combinations(labels, 2):
        if (prior.labels[j], prior.labels[i]) in prior.pairs:
            i, j = j, i
        pair = prior.pairs.get((prior.labels[i], prior.labels[j]), prior.default)
        energy += surface_cost(pair, flow[i, j] - flow[j, i])
    return cp.Problem(cp.Minimize(energy), constraints).solve(solver=cp.CLARABEL)
