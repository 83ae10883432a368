// Memory for many small blocks that are swept in about the order in which they were made. It comes
// straight from the system, which gets all of it back.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <mutex>
#include <new>
#include <span>
#include <vector>

namespace streetform {

class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  ~Pool() {
    for (const auto& chunk : chunks_) munmap(chunk.data(), chunk.size());
  }

  // Aligned to 64 bytes, and not cleared. Any thread may call it.
  void* take(size_t bytes) {
    bytes = rounded(bytes);
    const std::lock_guard lock(mutex_);
    if (auto& spare = spare_[bytes]; !spare.empty()) {
      void* block = spare.back();
      spare.pop_back();
      return block;
    }
    if (rest_.size() < bytes) grow(bytes);
    void* block = rest_.data();
    rest_ = rest_.subspan(bytes);
    return block;
  }

  void give_back(void* block, size_t bytes) {
    const std::lock_guard lock(mutex_);
    spare_[rounded(bytes)].push_back(block);
  }

 private:
  static size_t rounded(size_t bytes) { return (bytes + 63) / 64 * 64; }

  void grow(size_t bytes) {
    const size_t size = std::max(bytes, size_t{16} << 20);
    chunks_.reserve(chunks_.size() + 1);
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    rest_ = chunks_.emplace_back(static_cast<std::byte*>(start), size);
  }

  std::mutex mutex_;
  std::vector<std::span<std::byte>> chunks_;
  std::span<std::byte> rest_;
  std::map<size_t, std::vector<void*>> spare_;
};

}  // namespace streetform
