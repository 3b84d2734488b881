#include "lib/simplify/waves.h"

#include "lib/simplify/rules.h"

namespace bracket {

void SimplifyInWaves(Editor& editor, absl::FunctionRef<void(int)> on_factor,
                     absl::FunctionRef<void(int)> on_variable, const Stop& stop) {
  // In waves, so that a hub is visited once for many changes around it.
  std::vector<int> wave;
  int64_t visits = 0;
  const auto ended = [&] { return editor.impossible() || (++visits % 32 == 0 && stop.Reached()); };
  do {
    for (std::optional<int> factor; !ended() && (factor = editor.NextChangedFactor());) {
      on_factor(*factor);
    }
    wave.clear();
    while (const std::optional<int> variable = editor.NextChangedVariable()) {
      wave.push_back(*variable);
    }
    for (const int variable : wave) {
      if (ended()) break;
      if (!editor.present(variable) || DropImpossibleStates(editor, variable)) continue;
      on_variable(variable);
    }
  } while (!wave.empty() && !editor.impossible() && !stop.Reached());
}

}  // namespace bracket
