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

/// The nest's counters, and what it computes from them.
inline SetVector<Value *> movingIn(Loop &nest) {
  SetVector<Value *> moving;
  for (Loop *loop : nest.getLoopsInPreorder())
    for (PHINode &phi : loop->getHeader()->phis())
      for (Value *next : phi.incoming_values())
        if (isa<BinaryOperator, GetElementPtrInst>(next) && cast<User>(next)->getOperand(0) == &phi) moving.insert(&phi);
  addUsers(moving, nest);
  return moving;
}

/// The numbers that the nest loads from addresses that move with a counter, and what it computes from them.
/// A loaded pointer is not among them: it may be a row, or the end of one.
inline SetVector<Value *> dataOf(Loop &nest) {
  SetVector<Value *> data;
  for (Value *value : movingIn(nest))
    if (isa<LoadInst>(value) && !value->getType()->isPointerTy()) data.insert(value);
  addUsers(data, nest);
  return data;
}

inline bool countsToDepth(Loop *loop, int depth) {
  return counts(loop) && (depth <= 1 || any_of(*loop, [&](Loop *inner) { return countsToDepth(inner, depth - 1); }));
}

inline bool isRoot(Value *value) {
  auto *call = dyn_cast<CallBase>(value);
  return call && call->getCalledOperand()->getName().contains("sqrt");
}

inline bool isSlowOperation(Value *value) {
  return isRoot(value) || cast<Instruction>(value)->getOpcode() == Instruction::FDiv;
}

/// Whether data choose a cell that an innermost loop writes.
inline bool scatters(const SetVector<Value *> &data, LoopInfo &loops) {
  return any_of(data, [&](Value *value) {
    auto *store = dyn_cast<StoreInst>(value);
    return store && data.contains(store->getPointerOperand()) && loops.getLoopFor(store->getParent())->isInnermost();
  });
}

/// Whether the code ends in an abort or a throw, as it does behind a failed check.
inline bool fails(BasicBlock *block) {
  Instruction *last = block->getTerminator();
  auto *call = dyn_cast<InvokeInst>(last);
  return isa<UnreachableInst>(last) ||
         (call && call->getNormalDest()->getSinglePredecessor() && fails(call->getNormalDest()));
}

/// Whether data choose a cell to write with no loop or slow operation beside it, as in a histogram, or end a loop: its
/// own data, as in a search, or any in a nest that has no loop to spare beside the rows and their entries.
inline bool isSteeredByData(Loop &nest, LoopInfo &loops) {
  SetVector<Value *> data = dataOf(nest);
  if (policy::cheapScatter && scatters(data, loops) && none_of(data, isSlowOperation)) return true;
  return any_of(data, [&](Value *value) {
    BasicBlock *block = cast<Instruction>(value)->getParent();
    Loop *ended = loops.getLoopFor(block);
    if (!policy::loopEndedByData || value != block->getTerminator() || !ended->isLoopExiting(block)) return false;
    if (any_of(successors(block), fails)) return false;
    return !countsToDepth(&nest, policy::leastSparseDepth) || dataOf(*ended).contains(value);
  });
}

inline bool isFirstStride(Value *value) {
  auto *load = dyn_cast<LoadInst>(value);
  if (!load || !load->getType()->isIntegerTy(64)) return false;
  APInt offset(64, 0);
  const DataLayout &layout = load->getModule()->getDataLayout();
  if (layout.getIndexTypeSizeInBits(load->getPointerOperandType()) != 64) return false;
  load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
  return offset == policy::firstStrideOffset;
}

/// Whether a single loop is of a kind that LLVM leaves scalar: it divides its counter into rows and columns, steps by
/// bytes that only a Fortran descriptor tells, or carries a real or scatters beside a division or a root.
inline bool staysScalar(Loop &loop, LoopInfo &loops) {
  bool carriesReal = any_of(loop.getHeader()->phis(), [](PHINode &phi) { return phi.getType()->isFloatingPointTy(); });
  SetVector<Value *> moving = movingIn(loop), data = dataOf(loop);
  bool isSerial = carriesReal || scatters(data, loops);
  for (PHINode &phi : loop.getHeader()->phis())
    if (phi.getType()->isFloatingPointTy()) moving.insert(&phi);
  addUsers(moving, loop);
  return any_of(moving, [&](Value *value) {
    auto *operation = cast<Instruction>(value);
    auto isFixed = [&](Value *operand) { return !isa<Constant>(operand) && loop.isLoopInvariant(operand); };
    if (isSlowOperation(value)) return isSerial;
    switch (operation->getOpcode()) {
    case Instruction::SDiv:
    case Instruction::UDiv:
      return !data.contains(value) && isFixed(operation->getOperand(1));
    case Instruction::Mul:
      return any_of(operation->operands(), [&](Value *operand) { return isFixed(operand) && isFirstStride(operand); });
    default:
      return false;
    }
  });
}

/// Whether some nest of counting loops is deep enough, or is left scalar, and holds nothing that rules out a model.
inline bool hasPromisingNest(LoopInfo &loops) {
  return any_of(loops.getLoopsInPreorder(), [&](Loop *loop) {
    return !getBooleanLoopAttribute(loop, optimizedProperty) && counts(loop) &&
           none_of(loop->blocks(), [](BasicBlock *block) { return any_of(*block, isObstacle); }) &&
           (countsToDepth(loop, policy::leastDepth) || staysScalar(*loop, loops)) && !isSteeredByData(*loop, loops);
  });
}
} // namespace hedron
