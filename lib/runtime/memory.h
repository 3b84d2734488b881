#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

namespace bracket {

// Counts bytes against a limit, and against its parent's. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(int64_t limit_bytes, std::shared_ptr<MemoryBudget> parent = nullptr)
      : limit_(limit_bytes), parent_(std::move(parent)) {}

  int64_t limit() const { return limit_; }
  int64_t used() const { return used_.load(); }
  // What could be reserved now, given the ancestors too.
  int64_t available() const;

 private:
  friend class Reservation;
  bool Take(int64_t bytes);
  void Give(int64_t bytes);

  const int64_t limit_;
  const std::shared_ptr<MemoryBudget> parent_;
  std::atomic<int64_t> used_ = 0;
};

// Bytes held in a budget until destruction.
class Reservation {
 public:
  Reservation() = default;
  // Empty if the bytes are not available. They are a double because forecasts overflow integers.
  static std::optional<Reservation> Make(const std::shared_ptr<MemoryBudget>& budget, double bytes);

  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

  int64_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  int64_t bytes_ = 0;
};

// One zero-filled, reserved block that holds many tables. Large ones sit on huge pages, whose
// first touch is over ten times cheaper.
class Slab {
 public:
  Slab() = default;
  // Empty if the budget or the system refuses.
  static std::optional<Slab> Make(const std::shared_ptr<MemoryBudget>& budget, double entries);

  double* data() const { return data_; }
  int64_t bytes() const { return reservation_.bytes(); }

 private:
  struct Release {
    size_t mapped_bytes;  // zero for a block from the heap
    void operator()(void* block) const;
  };

  Reservation reservation_;
  std::unique_ptr<void, Release> block_{nullptr, Release{0}};
  double* data_ = nullptr;
};

}  // namespace bracket
