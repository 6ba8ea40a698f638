// x86 has no registers narrower than 128 bits, so arithmetic on two floats also computes on whatever the upper lanes
// hold, and may raise flags by it. LLVM's vectorizers make such pairs of new scalar code, after Node has seen it.
#pragma once
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PassManager.h"

namespace hedron {

/// In the functions that ask for it, such arithmetic gets its two lanes twice.
struct FillNarrowVectorsPass : PassInfoMixin<FillNarrowVectorsPass> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    SmallVector<Instruction *> narrow;
    for (Function &function : module)
      if (function.hasFnAttribute("hedron.fill-narrow-vectors"))
        for (Instruction &instruction : instructions(function))
          if (isNarrowArithmetic(instruction)) narrow.push_back(&instruction);
    for (Instruction *instruction : narrow) widen(*instruction);
    return narrow.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
  }
  void printPipeline(raw_ostream &stream, function_ref<StringRef(StringRef)>) { stream << "no-op-module"; }

private:
  static bool isFloatPair(Type *type) {
    auto *vector = dyn_cast<FixedVectorType>(type);
    return vector && vector->getNumElements() == 2 && vector->getElementType()->isFloatTy();
  }

  static bool isNarrowArithmetic(Instruction &instruction) {
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
      return isFloatPair(call->getType()) && isTriviallyVectorizable(call->getIntrinsicID()) &&
             all_of(call->args(), [](Value *operand) { return isFloatPair(operand->getType()); });
    return isa<BinaryOperator, FCmpInst, FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(instruction) &&
           (isFloatPair(instruction.getType()) || isFloatPair(instruction.getOperand(0)->getType()));
  }

  /// The fences keep the back end from seeing that the upper lanes go unused.
  static void widen(Instruction &narrow) {
    IRBuilder<> builder(&narrow);
    auto fenced = [&](Value *value) {
      return value->getType()->isFPOrFPVectorTy() ? builder.CreateArithmeticFence(value, value->getType()) : value;
    };
    auto *call = dyn_cast<IntrinsicInst>(&narrow);
    SmallVector<Value *, 3> operands;
    for (Value *operand : call ? call->args() : narrow.operands())
      operands.push_back(fenced(builder.CreateShuffleVector(operand, ArrayRef<int>{0, 1, 0, 1})));
    Type *type = FixedVectorType::get(narrow.getType()->getScalarType(), 4);
    Instruction *wide;
    if (call) {
      wide = builder.CreateIntrinsic(type, call->getIntrinsicID(), operands);
      wide->copyIRFlags(call);
    } else {
      wide = narrow.clone();
      wide->mutateType(type);
      for (auto [index, operand] : enumerate(operands)) wide->setOperand(index, operand);
      builder.Insert(wide);
    }
    narrow.replaceAllUsesWith(builder.CreateShuffleVector(fenced(wide), ArrayRef<int>{0, 1}));
    narrow.eraseFromParent();
  }
};
} // namespace hedron
