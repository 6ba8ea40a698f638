const x86 = {
  architecture: "x86",
  caches: [32768, 1 << 20, 32 << 20],
  hosted: true,
  hasScratchMemory: true,
  hasThreads: true,
};

export const avx512 = {
  ...x86,
  cpu: "znver4",
  vectorBits: 512,
  vectorRegisters: 32,
  maskedMemory: true,
  fusedMultiplyAdd: true,
};
export const avx2 = {
  ...avx512,
  cpu: "haswell",
  vectorBits: 256,
  vectorRegisters: 16,
  caches: [32768, 256 << 10, 8 << 20],
};
export const sse2 = { ...avx2, cpu: "x86-64", vectorBits: 128, maskedMemory: false, fusedMultiplyAdd: false };
