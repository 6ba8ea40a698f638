// Whether a function is worth waking Node for. These are the tests; src/screening.ts says which of them count.
#pragma once
#include "edits.h"
#include "screening-policy.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Regex.h"

namespace hedron {

/// No region can hold such an instruction.
inline bool isObstacle(Instruction &instruction) {
  if (instruction.isVolatile() || instruction.isAtomic()) return policy::volatileOrAtomicAccess;
  auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || isa<IntrinsicInst>(call) || call->onlyWritesMemory()) return false;
  static const Regex known(policy::knownCalls);
  return !known.match(call->getCalledOperand()->getName());
}

inline bool counts(Loop *loop) {
  for (PHINode &phi : loop->getHeader()->phis())
    for (User *user : phi.users())
      if (isa<BinaryOperator, GetElementPtrInst>(user) && loop->contains(cast<Instruction>(user))) return true;
  return false;
}

/// Adds what the nest computes from the values. The search stops at a phi, whose other operands may be the live ones,
/// and at a choice of pointers, which detection takes apart.
inline void addUsers(SetVector<Value *> &values, Loop &nest) {
  for (size_t next = 0; next < values.size(); next++)
    for (User *user : values[next]->users()) {
      bool isChoice = isa<PHINode>(user) || (isa<SelectInst>(user) && user->getType()->isPointerTy());
      if (!isChoice && nest.contains(cast<Instruction>(user))) values.insert(user);
    }
}

/// The numbers that the nest loads from addresses that move with a counter, and what it computes from them.
/// A loaded pointer is not among them: it may be a row, or the end of one.
inline SetVector<Value *> dataOf(Loop &nest) {
  SetVector<Value *> moving, data;
  for (Loop *loop : nest.getLoopsInPreorder())
    for (PHINode &phi : loop->getHeader()->phis())
      for (Value *next : phi.incoming_values())
        if (isa<BinaryOperator, GetElementPtrInst>(next) && cast<User>(next)->getOperand(0) == &phi) moving.insert(&phi);
  addUsers(moving, nest);
  for (Value *value : moving)
    if (isa<LoadInst>(value) && !value->getType()->isPointerTy()) data.insert(value);
  addUsers(data, nest);
  return data;
}

/// Whether data end one of the loops, as in a search or a sparse product, or choose a cell to write, as in a histogram.
inline bool isSteeredByData(Loop &nest, LoopInfo &loops) {
  SetVector<Value *> data = dataOf(nest);
  return any_of(data, [&](Value *value) {
    if (auto *store = dyn_cast<StoreInst>(value))
      return policy::storeChosenByData && data.contains(store->getPointerOperand());
    BasicBlock *block = cast<Instruction>(value)->getParent();
    return policy::loopEndedByData && value == block->getTerminator() && loops.getLoopFor(block)->isLoopExiting(block);
  });
}

inline bool countsToDepth(Loop *loop, int depth) {
  return counts(loop) && (depth <= 1 || any_of(*loop, [&](Loop *inner) { return countsToDepth(inner, depth - 1); }));
}

/// Whether some nest of counting loops is deep enough, and holds nothing that rules out a model.
inline bool hasPromisingNest(LoopInfo &loops) {
  return any_of(loops.getLoopsInPreorder(), [&](Loop *loop) {
    return !getBooleanLoopAttribute(loop, optimizedProperty) && countsToDepth(loop, policy::leastDepth) &&
           none_of(loop->blocks(), [](BasicBlock *block) { return any_of(*block, isObstacle); }) &&
           !isSteeredByData(*loop, loops);
  });
}
} // namespace hedron
