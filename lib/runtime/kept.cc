#include "lib/runtime/kept.h"

#include <algorithm>

namespace bracket {

Shelf::Place::Place(std::shared_ptr<Shelf> shelf, std::shared_ptr<const void> object, int64_t bytes)
    : shelf_(std::move(shelf)), bytes_(bytes), object_(std::move(object)) {
  const std::lock_guard lock(shelf_->mutex_);
  if (!object_) return;
  position_ = shelf_->places_.insert(shelf_->places_.end(), this);
  shelf_->counts_.bytes += bytes_;
  ++shelf_->counts_.additions;
}

Shelf::Place::~Place() {
  std::shared_ptr<const void> freed_after_the_lock;
  const std::lock_guard lock(shelf_->mutex_);
  if (object_) freed_after_the_lock = shelf_->TakeOff(*this);
}

std::shared_ptr<const void> Shelf::Place::Get(bool count_as_use) {
  const std::lock_guard lock(shelf_->mutex_);
  if (object_ && count_as_use) {
    shelf_->places_.splice(shelf_->places_.end(), shelf_->places_, position_);
    ++shelf_->counts_.hits;
  }
  return object_;
}

Shelf::Counts Shelf::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

int64_t Shelf::IdleBytes() const {
  const std::lock_guard lock(mutex_);
  int64_t bytes = 0;
  for (const Place* place : places_) {
    if (place->object_.use_count() == 1) bytes += place->bytes_;
  }
  return bytes;
}

bool Shelf::EvictOldest() {
  std::shared_ptr<const void> freed_after_the_lock;
  const std::lock_guard lock(mutex_);
  const auto idle = std::find_if(places_.begin(), places_.end(), [](const Place* place) {
    return place->object_.use_count() == 1;
  });
  if (idle == places_.end()) return false;
  freed_after_the_lock = TakeOff(**idle);
  ++counts_.evictions;
  return true;
}

std::shared_ptr<const void> Shelf::TakeOff(Place& place) {
  places_.erase(place.position_);
  counts_.bytes -= place.bytes_;
  return std::move(place.object_);
}

}  // namespace bracket
