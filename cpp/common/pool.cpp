#include "common/pool.h"

#include <sys/mman.h>

#include <cassert>
#include <new>

namespace streetform {
namespace {

constexpr size_t kChunk = 16 << 20, kMappedAtOnce = 256 << 10;

size_t rounded(size_t bytes) { return (bytes + 63) / 64 * 64; }

// The chunks that no pool has.
struct Kept {
  std::mutex mutex;
  std::vector<std::byte*> chunks;
  int64_t room = 0;  // bytes
} kept;

std::byte* kept_chunk() {
  const std::lock_guard lock(kept.mutex);
  if (kept.chunks.empty()) return nullptr;
  std::byte* chunk = kept.chunks.back();
  kept.chunks.pop_back();
  return chunk;
}

std::byte* fresh_chunk() {
  void* start = mmap(nullptr, kChunk, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(start);
}

// Keeps as many as there is room for.
void release(std::vector<std::byte*> chunks) {
  {
    const std::lock_guard lock(kept.mutex);
    chunks.insert(chunks.end(), kept.chunks.begin(), kept.chunks.end());
    kept.chunks.clear();
    while (!chunks.empty() && int64_t((kept.chunks.size() + 1) * kChunk) <= kept.room)
      kept.chunks.push_back(chunks.back()), chunks.pop_back();
  }
  // Unlike unmapping, this can run on several threads.
#pragma omp parallel for schedule(dynamic) if (chunks.size() > 1)
  for (std::byte* chunk : chunks) madvise(chunk, kChunk, MADV_DONTNEED);
  for (std::byte* chunk : chunks) munmap(chunk, kChunk);
}

}  // namespace

Pool::~Pool() { release(std::move(chunks_)); }

void Pool::keep_more(int64_t bytes) {
  {
    const std::lock_guard lock(kept.mutex);
    kept.room += bytes;
  }
  release({});
}

void* Pool::take(size_t bytes) {
  bytes = rounded(bytes);
  assert(bytes <= kChunk);
  std::unique_lock lock(mutex_);
  if (auto& spare = spare_[bytes]; !spare.empty()) {
    void* block = spare.back();
    spare.pop_back();
    return block;
  }
  if (rest_.size() < bytes) {
    chunks_.reserve(chunks_.size() + 1);
    std::byte* chunk = kept_chunk();
    is_fresh_ = !chunk;
    rest_ = {chunks_.emplace_back(chunk ? chunk : fresh_chunk()), kChunk};
  }
  std::byte* const block = rest_.data();
  rest_ = rest_.subspan(bytes);
#if defined(MADV_POPULATE_WRITE)
  // One call is cheaper than a fault for each page.
  const size_t entered = (kChunk - rest_.size()) / kMappedAtOnce * kMappedAtOnce;
  if (std::byte* start = chunks_.back() + entered; is_fresh_ && start > block && entered < kChunk)
    lock.unlock(), madvise(start, kMappedAtOnce, MADV_POPULATE_WRITE);
#endif
  return block;
}

void Pool::give_back(void* block, size_t bytes) {
  const std::lock_guard lock(mutex_);
  spare_[rounded(bytes)].push_back(block);
}

}  // namespace streetform
