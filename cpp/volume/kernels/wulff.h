// A surface cost phi and its proximal step.
//
// The capped half-sphere is the intersection of the balls B(0, r) and B((0, 0, h - R), R), with
// R = (r^2 + h^2) / 2h.
#pragma once

#include "volume/kernels/polytope.h"

namespace streetform {
namespace {

// R - h: how far below the origin the cap's sphere has its centre.
SF_INLINE float cap_drop(float radius, float height) {
  return (radius - height) * (radius + height) / (2 * height);
}

SF_INLINE Vec surface_cost(const PairCost& cost, const Vec (&n)[3]) {
  const Vec side2 = n[0] * n[0] + n[1] * n[1], length = sqrt(side2 + n[2] * n[2]);
  const Vec base = cost.isotropic * length + cost.segment * max(n[2], -n[2]);
  if (cost.polytope.face_count) return base + polytope_support(cost.polytope, n);
  if (cost.radius == 0) return base;
  const float height = __builtin_fabsf(cost.height), drop = cap_drop(cost.radius, height);
  const Vec up = cost.height > 0 ? n[2] : -n[2];
  // R |n| - (R - h) n_z, in a form that does not cancel under a flat cap.
  const Vec on_cap = height * length + drop * side2 / (length + positive(up) + 1e-30f);
  const Vec above = up * (drop + height) >= drop * length ? on_cap : cost.radius * sqrt(side2);
  return base + (up > 0 ? above : cost.radius * length);
}

// The share of a vector that lies outside a ball.
SF_INLINE Vec outside_ball(Vec length2, Vec radius) {
  return positive(1 - radius / sqrt(length2 + 1e-30f));
}

// The proximal step of the capped half-sphere and the isotropic cost.
SF_INLINE void shrink_round(const PairCost& cost, float step, Vec (&v)[3]) {
  if (cost.radius != 0) {
    const float sign = cost.height > 0 ? 1 : -1, radius = step * cost.radius;
    const float height = step * sign * cost.height, drop = cap_drop(radius, height);
    const Vec side2 = v[0] * v[0] + v[1] * v[1], up = sign * v[2], lifted = up + drop;
    const Ints above = up > 0, steep = lifted * lifted * (radius * radius) >= side2 * (drop * drop);
    const Vec z = above ? (steep ? lifted : Vec{}) : up;
    const Vec kept =
        outside_ball(side2 + z * z, (above & steep) ? splat(drop + height) : splat(radius));
    v[0] *= kept, v[1] *= kept;
    v[2] = sign * ((above & ~steep) ? up : kept * z);
  }
  const Vec kept =
      outside_ball(v[0] * v[0] + v[1] * v[1] + v[2] * v[2], splat(step * cost.isotropic));
  for (int k = 0; k < 3; ++k) v[k] *= kept;
}

// v <- argmin_y |y - v|^2 / 2 + step (phi(y) + sum_k rise_k max(y_k, 0) + fall_k max(-y_k, 0)).
//
// The proximal steps of the terms compose exactly, because the later ones keep each component's
// sign or make it zero, and the last keeps the direction. So psi needs no multiplier of its own.
// That does not hold of a polytope, which is left out here.
SF_INLINE void shrink(const PairCost& cost, float step, const Vec (&rise)[3], const Vec (&fall)[3],
                      Vec (&v)[3]) {
  for (int k = 0; k < 3; ++k) {
    const float segment = k == 2 ? cost.segment : 0;
    v[k] -= max(min(v[k], step * (rise[k] + segment)), -step * (fall[k] + segment));
  }
  shrink_round(cost, step, v);
}

// The nearest point in the convex set whose support function is phi. By Moreau's identity, that is
// what the proximal step takes off.
SF_INLINE void project_on_shape(const PairCost& cost, Vec (&v)[3]) {
  Vec outside[3] = {v[0], v[1], v[2]};
  if (cost.polytope.face_count) {
    Vec inside[3] = {v[0], v[1], v[2]};
    project_on_polytope(cost.polytope, inside);
    for (int k = 0; k < 3; ++k) outside[k] -= inside[k];
  }
  outside[2] -= max(min(outside[2], splat(cost.segment)), splat(-cost.segment));
  shrink_round(cost, 1, outside);
  for (int k = 0; k < 3; ++k) v[k] -= outside[k];
}

}  // namespace
}  // namespace streetform
