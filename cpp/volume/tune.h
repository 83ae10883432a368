#pragma once
#include <cstdlib>
namespace streetform {
extern float T[32];
inline float tune(const char* n, float d){const char* v=getenv(n);return v?atof(v):d;}
}
