// Puts the calls of a profile around loops that stay as they are.
#pragma once
#include "child.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace hedron {

struct Probe {
  BasicBlock *header;
  /// Stand-ins that use the arguments meanwhile, since an earlier region may put its own results in their place.
  std::vector<Instruction *> arguments;
  Function *enter, *leave;
};

/// `guard/probes.ts` has the same number.
constexpr size_t countedLoops = 4;

inline unsigned heightOf(Loop *loop) {
  unsigned below = 0;
  for (Loop *inner : *loop) below = std::max(below, heightOf(inner));
  return below + 1;
}

/// The trips of the loops on the way to the deepest, as far as they are known in front of the nest. -1 stands for
/// unknown, and -2 for no loop.
inline std::vector<Value *> tripsIn(Loop *nest, ScalarEvolution &evolution, Instruction *place) {
#if LLVM_VERSION_MAJOR >= 22
  SCEVExpander expander(evolution, "hedron.trips", false);
#else
  SCEVExpander expander(evolution, place->getModule()->getDataLayout(), "hedron.trips", false);
#endif
  IntegerType *type = Type::getInt64Ty(place->getContext());
  std::vector<Value *> trips;
  for (Loop *loop = nest; loop && trips.size() < countedLoops;) {
    const SCEV *taken = evolution.getSymbolicMaxBackedgeTakenCount(loop);
    const SCEV *count = isa<SCEVCouldNotCompute>(taken) || !evolution.isLoopInvariant(taken, nest)
                            ? nullptr
                            : evolution.getAddExpr(evolution.getTruncateOrZeroExtend(taken, type), evolution.getOne(type));
    bool isKnown = count && expander.isSafeToExpandAt(count, place);
    trips.push_back(isKnown ? expander.expandCodeFor(count, type, place) : ConstantInt::getSigned(type, -1));
    auto deepest = std::max_element(loop->begin(), loop->end(), [](Loop *a, Loop *b) { return heightOf(a) < heightOf(b); });
    loop = deepest == loop->end() ? nullptr : *deepest;
  }
  trips.resize(countedLoops, ConstantInt::getSigned(type, -2));
  return trips;
}

/// Returns the calls. A loop that an indirect branch enters or leaves goes without.
inline std::vector<CallInst *> addProbes(Function &function, ArrayRef<Probe> probes) {
  std::vector<CallInst *> calls;
  if (probes.empty()) return calls;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  std::vector<std::pair<Loop *, const Probe *>> probed;
  for (const Probe &probe : probes)
    if (Loop *loop = loops.getLoopFor(probe.header)) probed.emplace_back(loop, &probe);
  // Where two loops end at once, the inner one's call goes in front.
  stable_sort(probed, [](auto a, auto b) { return a.first->getLoopDepth() < b.first->getLoopDepth(); });
  for (auto [loop, probe] : probed) {
    if (!loop->getLoopPreheader()) InsertPreheaderForLoop(loop, &dominators, &loops, nullptr, false);
    formDedicatedExitBlocks(loop, &dominators, &loops, nullptr, false);
  }
  TargetLibraryInfoImpl libraries{Triple(function.getParent()->getTargetTriple())};
  TargetLibraryInfo library(libraries);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  for (auto [loop, probe] : probed) {
    if (!loop->getLoopPreheader() || !loop->hasDedicatedExits()) continue;
    Instruction *start = loop->getLoopPreheader()->getTerminator();
    std::vector<Value *> arguments;
    for (Instruction *standIn : probe->arguments) arguments.push_back(standIn->getOperand(0));
    append_range(arguments, tripsIn(loop, evolution, start));
    CallInst *before = calls.emplace_back(IRBuilder<>(start).CreateCall(probe->enter, arguments));
    SmallVector<BasicBlock *> exits;
    loop->getUniqueExitBlocks(exits);
    for (BasicBlock *exit : exits)
      if (!exit->isEHPad() || exit->isLandingPad())
        calls.push_back(IRBuilder<>(exit, exit->getFirstInsertionPt()).CreateCall(probe->leave, before));
  }
  for (const Probe &probe : probes)
    for (Instruction *standIn : probe.arguments) standIn->eraseFromParent();
  return calls;
}
} // namespace hedron
