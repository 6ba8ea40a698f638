import {
  type Builder,
  type Instruction,
  type MetadataNode,
  metadataString,
  metadataTuple,
  metadataType,
  selfReferentialTuple,
  voidType,
} from "@hedron/ir";

/** Tells LLVM what the model says: behind the guard, a write never meets an access to another array. */
export class AliasScopes {
  private readonly lists = new Map<string, { readonly own: MetadataNode; readonly others: MetadataNode }>();

  constructor(arrays: readonly string[]) {
    const domain = selfReferentialTuple([metadataString("hedron")]);
    const scopes = arrays.map((name) => selfReferentialTuple([domain, metadataString(name)]));
    for (const [index, name] of arrays.length > 1 ? arrays.entries() : []) {
      this.lists.set(name, { own: metadataTuple([scopes[index]]), others: metadataTuple(scopes.toSpliced(index, 1)) });
    }
  }

  /** Confines the claim to one run: a loop around the region may swap two arrays' pointers. */
  declare(ir: Builder): void {
    for (const { own } of this.lists.values()) {
      ir.callNamed("llvm.experimental.noalias.scope.decl", voidType, [
        { kind: "metadata", type: metadataType, metadata: own },
      ]);
    }
  }

  annotate(access: Instruction, array: string): void {
    const lists = this.lists.get(array);
    if (lists) access.metadata.set("alias.scope", lists.own).set("noalias", lists.others);
  }
}
