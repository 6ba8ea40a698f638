// One copy of equal kernels, in a file and across the link. Node gives each that may be shared a digest of its text.
#pragma once
#include "kernel.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/TargetParser/Triple.h"

namespace hedron {

constexpr const char *contentAttribute = "hedron.content";

/// New code that must lie where its parent does, or whose reports must name its own lines, is not shared.
inline bool mayShareKernels(Function &parent) {
  auto isSanitizer = [](Attribute each) { return !each.isStringAttribute() && StringRef(each.getAsString()).starts_with("sanitize_"); };
  return Triple(parent.getParent()->getTargetTriple()).isOSBinFormatELF() && !parent.hasSection() &&
         !parent.hasPartition() && parent.getAlign().valueOrOne() <= 16 &&
         none_of(parent.getAttributes().getFnAttrs(), isSanitizer);
}

/// Has the kernel's callers go through a function that is named by its content, and that the linker merges. That one
/// only jumps, so the code itself keeps the name of its first parent. Returns it if it is new; otherwise the kernel is
/// left without a user.
inline Function *share(Function &kernel) {
  Module &module = *kernel.getParent();
  std::string name = ("__hedron_kernel_" + kernel.getFnAttribute(contentAttribute).getValueAsString()).str();
  if (Function *known = module.getFunction(name)) {
    if (known->hasLinkOnceLinkage()) return kernel.replaceAllUsesWith(known), nullptr;
    // LTO has made it internal, and may then have changed how it is called.
    known->setName(name + ".local");
  }
  Function *door = Function::Create(kernel.getFunctionType(), GlobalValue::LinkOnceODRLinkage, name, module);
  door->setAttributes(kernel.getAttributes());
  door->setVisibility(GlobalValue::HiddenVisibility);
  door->setComdat(module.getOrInsertComdat(name));
  kernel.replaceAllUsesWith(door);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", door));
  SmallVector<Value *> arguments;
  for (Argument &argument : door->args()) arguments.push_back(&argument);
  builder.CreateCall(&kernel, arguments)->setTailCall();
  builder.CreateRetVoid();
  return door;
}

/// Erases the local functions that nothing uses, and those that only they used.
inline void eraseUnused(std::vector<Function *> &functions) {
  for (size_t before = 0; std::exchange(before, functions.size()) != functions.size();)
    erase_if(functions, [&](Function *each) {
      each->removeDeadConstantUsers();
      if (!each->hasLocalLinkage() || !each->use_empty()) return false;
      each->eraseFromParent();
      return true;
    });
}
} // namespace hedron
