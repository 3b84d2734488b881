#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "lib/runtime/memory.h"

namespace bracket {

// The objects that a shared budget may evict, in order of use. Thread-safe. It calls nothing but
// their destructors, and those with no lock held.
class Shelf {
 public:
  struct Counts {
    int64_t bytes = 0;
    int64_t hits = 0;
    int64_t additions = 0;
    int64_t evictions = 0;
  };

  // One object's place, which it leaves on destruction. See Kept.
  class Place {
   public:
    Place(std::shared_ptr<Shelf> shelf, std::shared_ptr<const void> object, int64_t bytes);
    Place(const Place&) = delete;
    ~Place();

    std::shared_ptr<const void> Get(bool count_as_use);

   private:
    friend class Shelf;
    const std::shared_ptr<Shelf> shelf_;
    const int64_t bytes_;
    std::shared_ptr<const void> object_;    // null once evicted; guarded by the shelf's mutex
    std::list<Place*>::iterator position_;  // valid until then
  };

  Counts counts() const;
  // Of the objects that nobody else points to.
  int64_t IdleBytes() const;
  // Drops the least recently used of those. False if there is none.
  bool EvictOldest();

 private:
  std::shared_ptr<const void> TakeOff(Place& place);

  mutable std::mutex mutex_;
  std::list<Place*> places_;  // least recently used first
  Counts counts_;
};

// An object that can be made again, kept until its budget needs the room. It is never evicted
// while a pointer to it lives elsewhere. Use and Peek are thread-safe; assignment is not.
template <typename T>
class Kept {
 public:
  Kept() = default;
  // `object` holds its own reservations, of about `bytes`. It stays for good if `budget` is null or
  // has no shelf.
  Kept(const std::shared_ptr<MemoryBudget>& budget, std::shared_ptr<const T> object, int64_t bytes)
      : place_(std::make_unique<Shelf::Place>(
            budget && budget->shelf() ? budget->shelf() : std::make_shared<Shelf>(),
            std::move(object), bytes)) {}

  // Both give null if nothing is kept. Only Use counts as a hit, and puts off eviction.
  std::shared_ptr<const T> Use() const { return Get(true); }
  std::shared_ptr<const T> Peek() const { return Get(false); }

 private:
  std::shared_ptr<const T> Get(bool count_as_use) const {
    return place_ ? std::static_pointer_cast<const T>(place_->Get(count_as_use)) : nullptr;
  }

  std::unique_ptr<Shelf::Place> place_;
};

// A pointer to `object` that holds `reservation` until the object has been let go.
template <typename T>
std::shared_ptr<T> WithReservation(std::shared_ptr<T> object, Reservation reservation) {
  const auto both = std::make_shared<std::pair<Reservation, std::shared_ptr<T>>>(
      std::move(reservation), std::move(object));
  return {both, both->second.get()};
}

}  // namespace bracket
