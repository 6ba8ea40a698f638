// The member of a structure that a load reads, told by debug types. A load that LLVM has hoisted has no place to tell it by.
#pragma once
#include "variables.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include <optional>

namespace hedron {
using namespace llvm;

/// An expression of the source, such as `layer->shape.stride`.
struct Path {
  std::string text;
  DIType *type;
};

inline DIType *withoutQualifiers(DIType *type) {
  while (auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    if (!is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_restrict_type}, derived->getTag())) break;
    type = derived->getBaseType();
  }
  return type;
}

/// The scalar that starts at this bit of the object. `access` is `.` or `->`.
inline std::optional<Path> scalarAt(Path object, StringRef access, uint64_t bit) {
  auto *structure = dyn_cast_or_null<DICompositeType>(withoutQualifiers(object.type));
  if (!structure) return bit == 0 && access == "." ? std::optional(object) : std::nullopt;
  if (structure->getTag() == dwarf::DW_TAG_union_type) return {};
  for (DINode *element : structure->getElements()) {
    auto *member = dyn_cast<DIDerivedType>(element);
    if (!member || !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, member->getTag())) continue;
    if (member->isStaticMember() || member->isBitField() || member->isVirtual() || member->getOffsetInBits() > bit) continue;
    bool isNamed = !member->getName().empty();
    Path inner{isNamed ? (object.text + access + member->getName()).str() : object.text, member->getBaseType()};
    if (auto found = scalarAt(inner, isNamed ? "." : access, bit - member->getOffsetInBits())) return found;
  }
  return {};
}

inline std::optional<Path> memberReadBy(LoadInst &load);

/// The variable or member that holds the pointer.
inline std::optional<Path> holderOf(Value *pointer, Function &function) {
  for (auto [variable, isExact] : variablesOf(pointer, function))
    if (isExact) return Path{variable->getName().str(), variable->getType()};
  auto *load = dyn_cast<LoadInst>(pointer);
  return load ? memberReadBy(*load) : std::nullopt;
}

inline std::optional<Path> memberReadBy(LoadInst &load) {
  const DataLayout &layout = load.getModule()->getDataLayout();
  APInt bytes(layout.getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
  Value *base = load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, bytes, true);
  std::optional<Path> holder = bytes.isNegative() ? std::nullopt : holderOf(base, *load.getFunction());
  auto *pointer = holder ? dyn_cast_or_null<DIDerivedType>(withoutQualifiers(holder->type)) : nullptr;
  if (!pointer) return {};
  StringRef access = pointer->getTag() == dwarf::DW_TAG_pointer_type ? "->" : ".";
  return scalarAt({holder->text, pointer->getBaseType()}, access, bytes.getZExtValue() * 8);
}
} // namespace hedron
