// The source's variables that hold a value. LLVM 18 tells them by intrinsics, and later versions by records.
#pragma once
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace hedron {
using namespace llvm;

struct Holder {
  DILocalVariable *variable;
  /// The variable is the value itself, and neither a part of it nor what it points to.
  bool isExact;
};

inline SmallVector<Holder, 2> variablesOf(Value *value, Function &function) {
  SmallVector<Holder, 2> found;
  auto consider = [&](auto &use, bool isValue) {
    if (is_contained(use.location_ops(), value))
      found.push_back({use.getVariable(), isValue && use.getExpression()->getNumElements() == 0});
  };
  if (value->isUsedByMetadata())
    for (Instruction &instruction : instructions(function)) {
      if (auto *use = dyn_cast<DbgVariableIntrinsic>(&instruction)) consider(*use, isa<DbgValueInst>(use));
#if LLVM_VERSION_MAJOR >= 19
      for (DbgVariableRecord &use : filterDbgVars(instruction.getDbgRecordRange())) consider(use, use.isDbgValue());
#endif
    }
  return found;
}
} // namespace hedron
