#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

namespace bracket {

class Shelf;

// Counts bytes against a limit, and against its parent's. When it runs short, it evicts what is
// kept on its shelf (see kept.h). Thread-safe.
class MemoryBudget {
 public:
  // The last `bytes` of a budget go only to a reservation, or a child, that then holds at most
  // `small_bytes`. So however much the large users take, small ones can still run.
  struct Spare {
    int64_t bytes;
    int64_t small_bytes;
  };

  explicit MemoryBudget(int64_t limit_bytes, std::shared_ptr<MemoryBudget> parent = nullptr)
      : limit_(limit_bytes), parent_(std::move(parent)) {}
  // A budget that many share, and the only kind that has a shelf.
  MemoryBudget(int64_t limit_bytes, Spare spare);

  int64_t limit() const { return limit_; }
  int64_t used() const { return used_.load(); }
  // What could be reserved now, given the ancestors and what they could evict.
  int64_t available() const { return AvailableTo(0); }
  // What could be reserved if the ancestors had no other users.
  int64_t attainable() const;
  const std::shared_ptr<Shelf>& shelf() const { return shelf_; }

 private:
  friend class Reservation;
  // `held` is what the taker has already.
  int64_t AvailableTo(int64_t held) const;
  bool Take(int64_t bytes, int64_t held);
  void Overdraw(int64_t bytes);
  void Give(int64_t bytes);

  const int64_t limit_;
  const std::shared_ptr<MemoryBudget> parent_;
  const Spare spare_ = {0, 0};
  const std::shared_ptr<Shelf> shelf_;
  std::atomic<int64_t> used_ = 0;
};

// Bytes held in a budget until destruction.
class Reservation {
 public:
  Reservation() = default;
  // Empty if the bytes are not available. They are a double because forecasts overflow integers.
  static std::optional<Reservation> Make(const std::shared_ptr<MemoryBudget>& budget, double bytes);
  // For memory that is in use already: counts it even past the limit.
  static Reservation Force(const std::shared_ptr<MemoryBudget>& budget, int64_t bytes);

  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

  int64_t bytes() const { return bytes_; }
  // False, with no change, if more is wanted and is not available. Needs a budget.
  bool Resize(int64_t bytes);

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
  Reservation slack_;  // the rest of the last huge page
  std::unique_ptr<void, Release> block_{nullptr, Release{0}};
  double* data_ = nullptr;
};

}  // namespace bracket
