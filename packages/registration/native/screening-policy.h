// `npm run build` writes this from src/screening.ts.
#pragma once

namespace hedron::policy {
constexpr auto leastDepth = 2;
constexpr auto leastSparseDepth = 3;
constexpr auto firstStrideOffset = 40;
constexpr auto showingEveryLoop = "polly-process-unprofitable polly-import polly-export polly-dot polly-dot-only polly-show polly-show-only polly-view-cfg polly-dump-before polly-dump-after polly-dump-before-file polly-dump-after-file hedron-passes";
constexpr auto neutralToPlans = "hedron-caches hedron-measure hedron-profile hedron-report hedron-strict hedron-timeout hedron-trace hedron-tuning";
constexpr auto volatileOrAtomicAccess = true;
constexpr auto loopEndedByData = true;
constexpr auto cheapScatter = true;
constexpr auto knownCalls = "^((fabs|floor|ceil|trunc|round|rint|nearbyint|fmin|fmax|copysign|cbrt|atan|tanh|asinh|erf|sqrt|sin|cos|tan|asin|acos|acosh|fmod|remainder|lrint|llrint|lround|llround|ilogb|exp|exp2|exp10|expm1|sinh|cosh|hypot|atan2|erfc|ldexp|scalbn|scalbln|fdim|logb|nextafter|log|log2|log10|log1p|pow|atanh|tgamma|fma)[fl]?|__mul[sd]c3|malloc|_Zn[aw]m|free|_Zd[al]Pvm?)$";
} // namespace hedron::policy
