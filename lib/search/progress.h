#pragma once

namespace bracket {

// Why a run of an AND/OR search has returned.
enum class SearchProgress { kPaused, kFinished, kOutOfMemory };

}  // namespace bracket
