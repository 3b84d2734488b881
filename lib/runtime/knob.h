#pragma once
#include <cstdio>
#include <cstdlib>
#define Knob(name, value)                                                \
  ([] {                                                                  \
    static const double v = getenv(name) ? atof(getenv(name)) : (value); \
    return v;                                                            \
  }())
