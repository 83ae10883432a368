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
      : start_(boundary.vertices.size() + 1),
        after_(3 * boundary.faces.size()),
        before_(after_.size()) {
    for (const auto& face : boundary.faces)
      for (const int vertex : face) ++start_[vertex];
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    for (const auto& face : boundary.faces)
      for (int i = 0; i < 3; ++i) {
        const int at = --start_[face[i]];
        after_[at] = face[(i + 1) % 3], before_[at] = face[(i + 2) % 3];
      }
  }

  // The triangles' corners after the vertex, which are also its neighbours.
  std::span<const int> after(int vertex) const { return part(after_, vertex); }
  std::span<const int> before(int vertex) const { return part(before_, vertex); }

 private:
  std::span<const int> part(const std::vector<int>& corners, int vertex) const {
    return {corners.data() + start_[vertex], corners.data() + start_[vertex + 1]};
  }

  std::vector<int> start_, after_, before_;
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

// With a fourth, zero component, a vector fits one register.
using Eigen::Vector4f;
Vector4f padded(const Vector3f& v) { return {v.x(), v.y(), v.z(), 0}; }

// Relaxes a boundary by Jacobi sweeps. Each vertex is kept as a move from its start, so that no
// precision is lost far from the origin.
class Relaxation {
 public:
  explicit Relaxation(const Boundary& boundary)
      : crossings_(boundary.vertices),
        fans_(boundary),
        count_(int(crossings_.size())),
        twice_starts_(count_),
        moves_(count_),
        steps_(count_),
        next_(count_),
        updates_(count_) {
    parallel_for(count_, kGrain,
                 [&](int v) { twice_starts_[v] << crossings_[v].inner + crossings_[v].outer, 0; });
    // The way to the neighbours' mean has a rough part, from the voxels' steps, and a smooth part,
    // from the shape's curvature. Following the second would shrink the shape.
    parallel_for(count_, kGrain, [&](int v) {
      moves_[v] = steps_[v] = mean_around(v, [&](int other) { return start_offset(v, other); });
    });
    for (int i = 0; i < kCurvatureSweeps; ++i)
      sweep([](int, const Vector4f& mean) { return mean; });
    parallel_for(count_, kGrain, [&](int v) { steps_[v] -= moves_[v], moves_[v].setZero(); });
  }

  FittedVertex vertex(int v) const {
    Vector4f normal = padded(1e-3f * outward(crossings_[v]));
    const auto to = [&](int other) -> Vector4f {
      return start_offset(v, other) + moves_[other] - moves_[v];
    };
    const auto after = fans_.after(v), before = fans_.before(v);
    for (size_t i = 0; i < after.size(); ++i) normal += to(after[i]).cross3(to(before[i]));
    return {start_of(crossings_[v]) + moves_[v].head<3>(), normal.normalized().head<3>()};
  }

  // Balances each vertex between pull(v) and its neighbours.
  template <class PullOn>
  void relax(PullOn pull_on) {
    parallel_for(count_, kGrain, [&](int v) {
      const Pull pull = pull_on(v);
      const Matrix3f blend = (pull.stiffness + (1 + kToStart) * Matrix3f::Identity()).inverse();
      const Vector3f drawn = pull.stiffness * (pull.target - start_of(crossings_[v]));
      updates_[v] << blend, (blend * (steps_[v].head<3>() + drawn)), Eigen::RowVector4f::Zero();
    });
    for (int i = 0; i < kSweeps; ++i)
      sweep([&](int v, const Vector4f& mean) -> Vector4f {
        const Vector4f move = updates_[v] * (mean + Vector4f::UnitW());
        const float length2 = move.squaredNorm();
        if (length2 <= kFarthestMove * kFarthestMove) return move;
        return kFarthestMove / std::sqrt(length2) * move;
      });
  }

 private:
  Vector4f start_offset(int from, int to) const {
    return (twice_starts_[to] - twice_starts_[from]).cast<float>() / 2;
  }

  template <class Value>
  Vector4f mean_around(int v, Value value) const {
    const auto neighbours = fans_.after(v);
    Vector4f sum = Vector4f::Zero();
    for (const int other : neighbours) sum += value(other);
    return sum * (1.f / int(neighbours.size()));
  }

  // Replaces each move by rule(v, the mean of its neighbours' moves).
  template <class Rule>
  void sweep(Rule rule) {
    parallel_for(count_, kGrain, [&](int v) {
      next_[v] =
          rule(v, mean_around(v, [&](int other) -> const Vector4f& { return moves_[other]; }));
    });
    moves_.swap(next_);
  }

  const std::vector<Crossing>& crossings_;
  const Fans fans_;
  const int count_;
  std::vector<Eigen::Array4i> twice_starts_;
  std::vector<Vector4f> moves_, steps_, next_;
  std::vector<Eigen::Matrix4f>
      updates_;  // affine maps, from the neighbours' mean move to the vertex's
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
