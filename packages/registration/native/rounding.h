// Writes down which products the original loops fuse with their sums, so that no later pass chooses otherwise.
#pragma once
#include "child.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"

namespace hedron {

struct Roundings {
  SetVector<BinaryOperator *> fused, rounded;

  void makeExplicit() {
    for (BinaryOperator *product : rounded) product->setHasAllowContract(false);
    for (BinaryOperator *product : fused) fuseIntoUsers(*product, *product, false);
  }

private:
  /// `term` is the product or its negation, and goes away.
  static void fuseIntoUsers(Instruction &product, Instruction &term, bool isNegated) {
    for (User *each : SmallVector<User *>(term.users())) {
      auto &user = *cast<Instruction>(each);
      if (user.getOpcode() == Instruction::FNeg) {
        fuseIntoUsers(product, user, !isNegated);
        continue;
      }
      bool subtracts = user.getOpcode() == Instruction::FSub, isLeft = user.getOperand(0) == &term;
      expect(subtracts || user.getOpcode() == Instruction::FAdd, "sum");
      IRBuilder<> builder(&user);
      auto negatedIf = [&](bool condition, Value *value) { return condition ? builder.CreateFNeg(value) : value; };
      Value *factor = negatedIf(isNegated != (subtracts && !isLeft), product.getOperand(0));
      Value *addend = negatedIf(subtracts && isLeft, user.getOperand(isLeft));
      user.replaceAllUsesWith(builder.CreateIntrinsic(Intrinsic::fma, {user.getType()}, {factor, product.getOperand(1), addend}));
      user.eraseFromParent();
    }
    term.eraseFromParent();
  }
};
} // namespace hedron
