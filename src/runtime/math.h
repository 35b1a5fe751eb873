#pragma once

#include <cmath>

// The C library's functions, which the engine calls too. It may be linked to another version of
// one, whose NAN has other bits, so compiled code leaves that result to the engine.
namespace tusk::runtime {

inline constexpr double (*power)(double, double) = std::pow;
inline constexpr double (*roundDown)(double) = std::floor;
inline constexpr double (*roundUp)(double) = std::ceil;
inline constexpr double (*sine)(double) = std::sin;
inline constexpr double (*cosine)(double) = std::cos;
inline constexpr double (*exponential)(double) = std::exp;
inline constexpr double (*logarithm)(double) = std::log;

}  // namespace tusk::runtime
