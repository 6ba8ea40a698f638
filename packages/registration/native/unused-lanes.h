// LLVM's later passes would compute in lanes whose results go unused, and so raise floating-point flags that the
// program does not. They are kept from that in the functions to which Node gives an attribute.
#pragma once
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/PassManager.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace hedron {

constexpr const char *noUnusedLanes = "hedron.no-unused-lanes";

/// The SLP vectorizer computes both a sum and a difference in each lane and then picks, and `vector-combine` turns
/// arithmetic on two lanes into arithmetic on all.
inline bool mayRun(StringRef pass, Any unit) {
  const Function **function = any_cast<const Function *>(&unit);
  bool addsLanes = pass == "SLPVectorizerPass" || pass == "VectorCombinePass";
  return !(addsLanes && function && (*function)->hasFnAttribute(noUnusedLanes));
}

/// The loop vectorizer may run the end of a loop as a whole vector, and mask only its loads and stores. It does so where
/// the target prefers that, and in any loop that it knows to be short, unless vectors fit that loop exactly.
inline void forbidFoldedTails(Function &function, FunctionAnalysisManager &analyses) {
  if (!function.hasFnAttribute(noUnusedLanes)) return;
  constexpr unsigned longestShortLoop = 16;
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    addStringMetadataToLoop(loop, "llvm.loop.vectorize.predicate.enable", 0);
    unsigned most = evolution.getSmallConstantMaxTripCount(loop);
    if (most > 0 && most <= longestShortLoop && !isPowerOf2_32(evolution.getSmallConstantTripCount(loop)))
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  }
}

/// x86 has no registers narrower than 128 bits, so arithmetic on two floats also computes on whatever the upper lanes
/// hold. It gets its two lanes twice.
struct FillNarrowVectorsPass : PassInfoMixin<FillNarrowVectorsPass> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    SmallVector<Instruction *> narrow;
    for (Function &function : module)
      if (function.hasFnAttribute(noUnusedLanes) && Triple(module.getTargetTriple()).isX86())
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
