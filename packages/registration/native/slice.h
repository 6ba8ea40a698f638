// A function alone in a module, without debug information: what Node is shown.
#pragma once
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace hedron {
using namespace llvm;

/// Messages name a value by its place in this list: the arguments, then each block followed by its instructions.
inline std::vector<Value *> numberValues(Function &function) {
  std::vector<Value *> values;
  for (Argument &argument : function.args()) values.push_back(&argument);
  for (BasicBlock &block : function) {
    values.push_back(&block);
    for (Instruction &instruction : block)
      if (!isa<DbgInfoIntrinsic>(instruction)) values.push_back(&instruction);
  }
  return values;
}

class Slice final : ValueMaterializer {
public:
  Module module;
  Function *copy = nullptr;
  /// The globals that have a name only in the slice.
  std::vector<std::pair<GlobalValue *, std::string>> unnamed;

  explicit Slice(Function &function) : module("slice", function.getContext()) {
    const Module &host = *function.getParent();
    module.setSourceFileName(host.getSourceFileName());
    module.setDataLayout(host.getDataLayout());
    module.setTargetTriple(host.getTargetTriple());
    ValueToValueMapTy copies;
    copies[&function] = copy = cast<Function>(materialize(&function));
    copy->setSection(function.getSection());
    BasicBlock *block = nullptr;
    for (Value *value : numberValues(function)) {
      Value *made;
      if (auto *argument = dyn_cast<Argument>(value)) made = copy->getArg(argument->getArgNo());
      else if (isa<BasicBlock>(value)) made = block = BasicBlock::Create(module.getContext(), "", copy);
      else cast<Instruction>(made = cast<Instruction>(value)->clone())->insertInto(block, block->end());
      made->setName(value->getName());
      copies[value] = made;
    }
    ValueMapper mapper(copies, RF_NoModuleLevelChanges, nullptr, this);
    if (function.hasPersonalityFn()) copy->setPersonalityFn(mapper.mapConstant(*function.getPersonalityFn()));
    for (BasicBlock &each : *copy)
      for (Instruction &instruction : each) {
        dropDebugInformation(instruction);
        mapper.remapInstruction(instruction);
      }
  }

  std::string text() const {
    std::string text;
    raw_string_ostream(text) << module;
    return text;
  }

private:
  DenseMap<MDNode *, MDNode *> plainLoops;

  void dropDebugInformation(Instruction &instruction) {
    instruction.setDebugLoc({});
    if (!instruction.hasMetadata()) return;
    for (const char *kind : {"DIAssignID", "heapallocsite", "callees"}) instruction.setMetadata(kind, nullptr);
    MDNode *loop = instruction.getMetadata(LLVMContext::MD_loop);
    if (!loop) return;
    if (!plainLoops.count(loop)) {
      updateLoopMetadataDebugLocations(instruction, [](Metadata *part) { return isa<DILocation>(part) ? nullptr : part; });
      plainLoops[loop] = instruction.getMetadata(LLVMContext::MD_loop);
    }
    instruction.setMetadata(LLVMContext::MD_loop, plainLoops[loop]);
  }

  /// Declares each global on its first use. An alias stays one, since two declarations are two objects.
  Value *materialize(Value *value) override {
    if (auto *address = dyn_cast<BlockAddress>(value); address && address->getFunction()->getName() != copy->getName())
      return PoisonValue::get(value->getType());
    auto *global = dyn_cast<GlobalValue>(value);
    if (!global) return nullptr;
    std::string name = global->getName().str();
    if (name.empty()) unnamed.emplace_back(global, name = "hedron.unnamed." + std::to_string(unnamed.size()));
    if (GlobalValue *known = module.getNamedValue(name)) return known;
    auto linkage = global->hasExternalWeakLinkage() ? GlobalValue::ExternalWeakLinkage : GlobalValue::ExternalLinkage;
    Type *type = global->getValueType();
    unsigned space = global->getAddressSpace();
    if (auto *signature = dyn_cast<FunctionType>(type)) {
      Function *declared = Function::Create(signature, linkage, space, name, &module);
      if (auto *original = dyn_cast<Function>(global)) {
        declared->setAttributes(original->getAttributes());
        declared->setCallingConv(original->getCallingConv());
        // A callee that the program defines is not the C library's function of that name.
        if (copy && !original->isDeclarationForLinker()) declared->addFnAttr(Attribute::NoBuiltin);
        if (original->hasGC()) declared->setGC(original->getGC());
      }
      return declared;
    }
    if (auto *alias = dyn_cast<GlobalAlias>(global)) {
      ValueToValueMapTy none;
      return GlobalAlias::create(type, space, linkage, name, MapValue(alias->getAliasee(), none, RF_None, nullptr, this),
                                 &module);
    }
    auto *variable = cast<GlobalVariable>(global);
    auto *declared = new GlobalVariable(module, type, variable->isConstant(), linkage, nullptr, name, nullptr,
                                        variable->getThreadLocalMode(), space);
    declared->setAlignment(variable->getAlign());
    return declared;
  }
};
} // namespace hedron
