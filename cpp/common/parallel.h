// Parallel loops that can be watched and interrupted.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <utility>

#if defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace streetform {

// While it lives, work started on this thread calls `watch` about 20 times a second, on this
// thread, with the share that is done. `watch` stops the work by throwing.
class Monitor {
 public:
  explicit Monitor(std::function<void(double)> watch)
      : watch_(std::move(watch)), outer_(std::exchange(current_, this)) {}
  ~Monitor() { current_ = outer_; }
  Monitor(const Monitor&) = delete;

  static void report(double share) {
    if (current_) current_->share_ = share;
    poll();
  }

  static void poll() {
    if (!current_ || Clock::now() < current_->due_) return;
    current_->watch_(current_->share_);
    current_->due_ = Clock::now() + kInterval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{50};
  static inline thread_local Monitor* current_ = nullptr;
  std::function<void(double)> watch_;
  Monitor* outer_;
  Clock::time_point due_ = Clock::now() + kInterval;
  double share_ = 0;
};

// Over-relaxed variables decay geometrically, and arithmetic on denormal numbers is slow.
struct FlushDenormals {
#if defined(__SSE__)
  unsigned saved = _mm_getcsr();
  FlushDenormals() { _mm_setcsr(saved | 0x8040); }
  ~FlushDenormals() { _mm_setcsr(saved); }
#endif
};

// Calls body(i) for 0 <= i < count, `grain` at a time. Rethrows the first exception.
template <class Body>
void parallel_for(int64_t count, int64_t grain, Body body) {
  std::atomic<int64_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr error;
#pragma omp parallel if (count > grain)
  try {
    [[maybe_unused]] const FlushDenormals flush;
    for (int64_t begin; !failed.test() && (begin = next.fetch_add(grain)) < count;) {
      for (int64_t i = begin, end = std::min(begin + grain, count); i < end; ++i) body(i);
      Monitor::poll();
    }
  } catch (...) {
    if (!failed.test_and_set()) error = std::current_exception();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace streetform
