#include "volume/fitting.h"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <numeric>
#include <span>

#include "volume/parallel.h"

namespace streetform {
namespace {

// Lengths are in voxels. Each round finds the measurements within its radius of each vertex, then
// relaxes the mesh towards them.
constexpr float kRadii[] = {2.4f, 1.85f};
constexpr int kSweeps = 20;
constexpr float kAlongNormal = 0.15f;  // weight of a squared distance there; noise lies that way
constexpr float kLeastVariance = 0.04f;
// Stiffnesses, against 1 for the pull to the neighbours' mean.
constexpr float kToMeasurements = 40;
constexpr float kToStart = 0.004f;
constexpr float kHalfSupport = 0.3f;  // the weight of measurements that gives half the stiffness
constexpr float kFarthestMove = 1.05f;

Vector3f outward(const Crossing& crossing) {
  return (crossing.outer - crossing.inner).cast<float>();
}
Vector3f start_of(const Crossing& crossing) { return (outward(crossing).array() + 1) / 2; }

// The triangles around each vertex, as the two other corners of each.
class Fans {
 public:
  explicit Fans(const Boundary& boundary)
      : first_(boundary.vertices.size() + 1), rims_(3 * boundary.faces.size()) {
    for (const auto& face : boundary.faces)
      for (const int vertex : face) ++first_[vertex];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (const auto& face : boundary.faces)
      for (int i = 0; i < 3; ++i) rims_[--first_[face[i]]] = {face[(i + 1) % 3], face[(i + 2) % 3]};
  }

  std::span<const std::array<int, 2>> operator[](int vertex) const {
    return {rims_.data() + first_[vertex], rims_.data() + first_[vertex + 1]};
  }

 private:
  std::vector<int> first_;
  std::vector<std::array<int, 2>> rims_;
};

// A vertex's wish to be at `target`: the cost (v - target)' stiffness (v - target).
struct Pull {
  Matrix3f stiffness = Matrix3f::Zero();
  Vector3f target = Vector3f::Zero();
};

// The pull is stiff across the directions in which the points are thin: onto a plane, a pole's
// axis or the middle of a clump. Along a plane the vertex slides freely.
Pull pull_of(const Measurements& measurements, const Coord& origin, const FittedVertex& vertex,
             float radius) {
  Moments around;
  float support = 0;
  for_nearby(measurements, origin, vertex.position,
             [&](const Measurement& cell, const Vector3f& corner, const Vector3f& mean) {
               const Vector3f offset = mean - vertex.position;
               const float height = offset.dot(vertex.normal);
               const float weight =
                   falloff(offset.squaredNorm() - (1 - kAlongNormal) * height * height, radius);
               support += weight;
               around.add(cell.points, corner, weight);
             });
  if (support < 1e-6f) return {};
  const Matrix3f precision =
      (around.covariance() + kLeastVariance * Matrix3f::Identity()).inverse();
  const Matrix3f shape = precision * precision;
  return {kToMeasurements * support / (support + kHalfSupport) / shape.trace() * shape,
          around.mean()};
}

}  // namespace

std::vector<FittedVertex> fit(const Boundary& boundary, const std::vector<uint8_t>& visible,
                              const Measurements& measurements) {
  const std::vector<Crossing>& crossings = boundary.vertices;
  const int count = int(crossings.size());
  const Fans fans(boundary);
  // Everything is relative to a vertex's start, so that no precision is lost far from the origin.
  const auto start_offset = [&](int from, int to) -> Vector3f {
    const Crossing &a = crossings[from], &b = crossings[to];
    return ((b.inner - a.inner) + (b.outer - a.outer)).cast<float>() / 2;
  };
  std::vector<Vector3f> moves(count, Vector3f::Zero()), next(count);
  std::vector<FittedVertex> fitted(count);
  const auto update_vertices = [&] {
    parallel_for(count, 4096, [&](int v) {
      Vector3f normal = 1e-3f * outward(crossings[v]);
      for (const auto& [a, b] : fans[v])
        normal += (start_offset(v, a) + moves[a] - moves[v])
                      .cross(start_offset(v, b) + moves[b] - moves[v]);
      fitted[v] = {start_of(crossings[v]) + moves[v], normal.normalized()};
    });
  };

  // move = blend * (the sum of the neighbours' moves) + constant
  struct Update {
    Matrix3f blend;
    Vector3f constant;
  };
  std::vector<Update> updates(count);
  for (const float radius : kRadii) {
    update_vertices();
    parallel_for(count, 1024, [&](int v) {
      const Pull pull =
          visible[v] ? pull_of(measurements, crossings[v].inner, fitted[v], radius) : Pull{};
      Vector3f centre = Vector3f::Zero();
      for (const auto& [a, b] : fans[v]) centre += start_offset(v, a);
      const float share = 1.f / fans[v].size();
      const Matrix3f inverse = (pull.stiffness + (1 + kToStart) * Matrix3f::Identity()).inverse();
      updates[v] = {
          share * inverse,
          inverse * (share * centre + pull.stiffness * (pull.target - start_of(crossings[v])))};
    });
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      parallel_for(count, 4096, [&](int v) {
        Vector3f sum = Vector3f::Zero();
        for (const auto& [a, b] : fans[v]) sum += moves[a];
        const Vector3f move = updates[v].blend * sum + updates[v].constant;
        const float length2 = move.squaredNorm();
        next[v] = length2 > kFarthestMove * kFarthestMove
                      ? Vector3f(kFarthestMove / std::sqrt(length2) * move)
                      : move;
      });
      moves.swap(next);
    }
  }
  update_vertices();
  return fitted;
}

}  // namespace streetform
