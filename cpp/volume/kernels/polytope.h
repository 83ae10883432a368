// A convex polytope as a Wulff shape: its support function, and the nearest point in it.
#pragma once

#include "volume/kernels/lanes.h"

namespace streetform {
namespace {

Vec polytope_support(const Polytope& shape, const Vec (&n)[3]) {
  Vec most{};
  for (const auto* edge = shape.edges; edge < shape.edges + shape.edge_count; ++edge)
    most = max(most, dot(edge->start, n) + positive(dot(edge->along, n)));
  return most;
}

// If the nearest point lies within a face, that is the face whose plane the point is farthest
// outside. Otherwise it lies on an edge.
void project_on_polytope(const Polytope& shape, Vec (&v)[3]) {
  const auto *faces = shape.faces, *end = faces + shape.face_count;
  Vec farthest{}, normal[3] = {};
  for (const auto* face = faces; face < end; ++face) {
    const Vec distance = dot(face->normal, v) - face->offset;
    for (int k = 0; k < 3; ++k)
      normal[k] = distance > farthest ? splat(face->normal[k]) : normal[k];
    farthest = max(farthest, distance);
  }
  if (sum(farthest) == 0) return;

  Vec nearest[3], excess{};
  for (int k = 0; k < 3; ++k) nearest[k] = v[k] - farthest * normal[k];
  for (const auto* face = faces; face < end; ++face)
    excess = max(excess, dot(face->normal, nearest) - face->offset);
  const Vec rounding = 1e-6f * sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
  const Ints off_face = excess > rounding;
  const int edges = sum(positive(excess - rounding)) > 0 ? shape.edge_count : 0;
  for (const auto* edge = shape.edges; edge < shape.edges + edges; ++edge) {
    const float* along = edge->along;
    const float length2 = along[0] * along[0] + along[1] * along[1] + along[2] * along[2];
    Vec away[3];
    for (int k = 0; k < 3; ++k) away[k] = v[k] - edge->start[k];
    const Vec share = min(positive(dot(along, away) * (1 / (length2 + 1e-30f))), splat(1));
    // The gain in squared distance over the best so far, in a form that does not cancel.
    Vec point[3], gain{};
    for (int k = 0; k < 3; ++k) {
      point[k] = edge->start[k] + share * along[k];
      gain += (point[k] - nearest[k]) * (2 * v[k] - point[k] - nearest[k]);
    }
    const Ints better = edge == shape.edges ? off_face : off_face & (gain > 0);
    for (int k = 0; k < 3; ++k) nearest[k] = better ? point[k] : nearest[k];
  }
  for (int k = 0; k < 3; ++k) v[k] = nearest[k];
}

}  // namespace
}  // namespace streetform
