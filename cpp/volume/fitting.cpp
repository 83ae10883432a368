#include "volume/fitting.h"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <numeric>
#include <span>

#include "common/parallel.h"

namespace streetform {
namespace {

// Lengths are in voxels. Each round finds the measurements within its radius of each vertex, then
// relaxes the mesh towards them.
constexpr float kRadii[] = {2.4f, 1.85f};
constexpr int kSweeps = 16, kCurvatureSweeps = 12;
constexpr int kGrain = 2048;
constexpr float kAlongNormal = 0.15f;  // weight of a squared distance there; noise lies that way
constexpr float kOtherSide = 0.05f;    // weight of the far side of a pole or a thin wall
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
               float weight =
                   falloff(offset.squaredNorm() - (1 - kAlongNormal) * height * height, radius);
               if (cell.faces_away_from(vertex.normal)) weight *= kOtherSide;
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

// Relaxes a boundary by Jacobi sweeps. Each vertex is kept as a move from its start, so that no
// precision is lost far from the origin.
class Relaxation {
 public:
  explicit Relaxation(const Boundary& boundary)
      : crossings_(boundary.vertices),
        fans_(boundary),
        count_(int(crossings_.size())),
        moves_(count_, Vector3f::Zero()),
        steps_(count_),
        next_(count_),
        updates_(count_) {
    // The way to the neighbours' mean has a rough part, from the voxels' steps, and a smooth part,
    // from the shape's curvature. Following the second would shrink the shape.
    parallel_for(count_, kGrain, [&](int v) {
      steps_[v] = mean_around(v, [&](int other) { return start_offset(v, other); });
    });
    std::vector<Vector3f> curvature = steps_;
    for (int i = 0; i < kCurvatureSweeps; ++i)
      sweep(curvature, [](int, const Vector3f& mean) { return mean; });
    parallel_for(count_, kGrain, [&](int v) { steps_[v] -= curvature[v]; });
  }

  FittedVertex vertex(int v) const {
    Vector3f normal = 1e-3f * outward(crossings_[v]);
    const auto to = [&](int other) -> Vector3f {
      return start_offset(v, other) + moves_[other] - moves_[v];
    };
    for (const auto& [a, b] : fans_[v]) normal += to(a).cross(to(b));
    return {start_of(crossings_[v]) + moves_[v], normal.normalized()};
  }

  // Balances each vertex between pull(v) and its neighbours.
  template <class PullOn>
  void relax(PullOn pull_on) {
    parallel_for(count_, kGrain, [&](int v) {
      const Pull pull = pull_on(v);
      const Matrix3f blend = (pull.stiffness + (1 + kToStart) * Matrix3f::Identity()).inverse();
      updates_[v] = {
          blend, blend * (steps_[v] + pull.stiffness * (pull.target - start_of(crossings_[v])))};
    });
    for (int i = 0; i < kSweeps; ++i)
      sweep(moves_, [&](int v, const Vector3f& mean) -> Vector3f {
        const Vector3f move = updates_[v].blend * mean + updates_[v].constant;
        return kFarthestMove / std::max(move.norm(), kFarthestMove) * move;
      });
  }

 private:
  // move = blend * (the mean of the neighbours' moves) + constant
  struct Update {
    Matrix3f blend;
    Vector3f constant;
  };

  Vector3f start_offset(int from, int to) const {
    const Crossing &a = crossings_[from], &b = crossings_[to];
    return ((b.inner - a.inner) + (b.outer - a.outer)).cast<float>() / 2;
  }

  template <class Value>
  Vector3f mean_around(int v, Value value) const {
    Vector3f sum = Vector3f::Zero();
    for (const auto& rim : fans_[v]) sum += value(rim[0]);
    return sum * (1.f / fans_[v].size());
  }

  // Replaces each value by rule(v, the mean of its neighbours' values).
  template <class Rule>
  void sweep(std::vector<Vector3f>& values, Rule rule) {
    parallel_for(count_, kGrain, [&](int v) {
      next_[v] =
          rule(v, mean_around(v, [&](int other) -> const Vector3f& { return values[other]; }));
    });
    values.swap(next_);
  }

  const std::vector<Crossing>& crossings_;
  const Fans fans_;
  const int count_;
  std::vector<Vector3f> moves_, steps_, next_;
  std::vector<Update> updates_;
};

}  // namespace

std::vector<FittedVertex> fit(const Boundary& boundary, const std::vector<uint8_t>& visible,
                              const Measurements& measurements) {
  Relaxation mesh(boundary);
  for (const float radius : kRadii)
    mesh.relax([&](int v) {
      const Coord& origin = boundary.vertices[v].inner;
      return visible[v] ? pull_of(measurements, origin, mesh.vertex(v), radius) : Pull{};
    });
  std::vector<FittedVertex> fitted(visible.size());
  parallel_for(fitted.size(), kGrain, [&](int v) { fitted[v] = mesh.vertex(v); });
  return fitted;
}

}  // namespace streetform
