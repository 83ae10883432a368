// Memory for many small blocks that are swept in about the order in which they were made. It comes
// straight from the system, which gets all of it back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace streetform {

class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  ~Pool();

  // Aligned to 64 bytes, and not cleared. Any thread may call it.
  void* take(size_t bytes);
  void give_back(void* block, size_t bytes);

  // Lets pools leave so many more bytes, or fewer, for later ones. Fresh memory from the system
  // costs as much as several of the solver's steps on it.
  static void keep_more(int64_t bytes);

 private:
  std::mutex mutex_;
  std::vector<std::byte*> chunks_;
  std::span<std::byte> rest_;
  bool is_fresh_ = false;  // the last chunk
  std::map<size_t, std::vector<void*>> spare_;
};

}  // namespace streetform
