/** The other options of Polly 19 and 22, without `polly-`. They tune its internals, and are accepted with a notice. */
export const pollyInternals: readonly string[] = `
  2nd-level-default-tile-size 2nd-level-tile-sizes allow-dereference-of-all-function-parameters
  allow-differing-element-types allow-error-blocks allow-modref-calls allow-unsigned-operations analysis-computeout
  analyze-read-only-scalars annotate-metadata-vectorize ast-detect-parallel ast-print-accesses check-parallel
  check-vectorizable codegen-add-debug-printing codegen-emit-rtc-print codegen-generate-expressions
  codegen-perf-monitoring codegen-trace-scalars codegen-trace-stmts codegen-verify context dce-precise-steps
  debug-func delicm-compute-known delicm-max-ops delicm-overapproximate-writes delicm-partial-writes delinearize
  dependences-analysis-level dependences-analysis-type dependences-use-reductions detect-full-functions
  detect-reductions detect-track-failures detect-verify disable-multiplicative-reductions ignore-inbounds
  ignore-integer-wrapping ignore-parameter-bounds isl-arg matmul-opt on-isl-error-abort only-region
  opt-max-coefficient opt-max-constant-term opt-maximize-bands opt-optimize-only opt-outer-coincidence
  opt-simplify-deps optimized-scops optree-analyze-known optree-max-ops optree-normalize-phi overflow-tracking
  pattern-matching-nc-quotient postopts pragma-based-opts pragma-ignore-depcheck precise-fold-accesses
  precise-inbounds print-ast print-delicm print-deps print-detect print-flatten-schedule print-import-jscop
  print-instructions print-mse print-opt-isl print-optree print-scops print-simplify register-tile-sizes
  register-tiling-default-tile-size remarks-minimal report reschedule rtc-max-array-disjuncts
  rtc-max-arrays-per-group rtc-max-parameters schedule-computeout stmt-granularity
  target-1st-cache-level-associativity target-1st-cache-level-default-associativity
  target-1st-cache-level-default-size target-1st-cache-level-size target-2nd-cache-level-associativity
  target-2nd-cache-level-default-associativity target-2nd-cache-level-default-size target-2nd-cache-level-size
  target-first-level-cache-line-size target-latency-vector-fma target-throughput-vector-fma
  target-vector-register-bitwidth tc-dependences-computeout tc-opt unprofitable-scalar-accs use-llvm-names view-all
  view-only
`
  .trim()
  .split(/\s+/);
