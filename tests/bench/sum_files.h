#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "lib/io/file.h"
#include "lib/io/formats.h"
#include "lib/io/uai_evidence.h"

namespace bracket {

struct ObservedModel {
  FactorGraph graph;
  Evidence evidence;
};

template <typename T>
T ValueOrExit(absl::StatusOr<T> result) {
  if (result.ok()) return std::move(*result);
  std::fprintf(stderr, "%s\n", result.status().ToString().c_str());
  std::exit(1);
}

// STEM.uai, and STEM.evid if there is one.
inline ObservedModel ReadOrExit(const std::string& stem) {
  ObservedModel model{ValueOrExit(ReadModelFile(stem + ".uai")).value};
  if (const auto bytes = FileBytes::Read(stem + ".evid"); bytes.ok()) {
    model.evidence = ValueOrExit(ReadUaiEvidence(bytes->view(), stem, model.graph.domains)).value;
  }
  return model;
}

}  // namespace bracket
