/** The kernels of one region, as a module for the device. Every parameter has 8 bytes: first the arrays, then numbers. */
import {
  Attributes,
  addFunction,
  addGlobal,
  arrayType,
  createModule,
  definedFunctions,
  functionType,
  type IrFunction,
  i8,
  i64,
  instructionsOf,
  integerConstant,
  integerType,
  isLocal,
  type Module,
  pointerType,
  type Type,
  textConstant,
  type Value,
  voidType,
} from "@hedron/ir";
import { type Access, constantOf, nodesOf } from "@hedron/scop";
import { type Assignment, accessesOf, type Buffer, descendants, type Launch } from "../ast/nodes.ts";
import { Decline } from "../decline.ts";
import { Frame, type Role } from "../emit/frame.ts";
import { int64, type Writer } from "../emit/writer.ts";
import { product } from "../formulas.ts";
import { type DeviceArray, failureFlag, isOwnVariable, tableOf } from "./arrays.ts";
import { type BackEnd, globalSpace, sharedSpace } from "./back-ends.ts";
import { bytesOf, inMemory, Thread } from "./thread.ts";

/** `device.h` has the same number. */
const mostWords = 120;
const mostInstructions = 40_000;

export interface KernelCall {
  readonly number: number;
  readonly arrays: readonly DeviceArray[];
  /** The host's values, each of at most 64 bits. */
  readonly scalars: readonly Value[];
}

/** Where the cells of an array lie, for one kernel. `strides` and `origin` count cells. */
interface Place {
  readonly base: Value;
  readonly strides: readonly Value[];
  readonly origin: Value;
  /** Of a variable that is an array. */
  readonly type?: Type;
}

export class Kernels {
  readonly module: Module = createModule();

  /** The kernels' names begin with `stem`. */
  constructor(
    private readonly backEnd: BackEnd,
    private readonly stem: string,
  ) {
    this.module.triple = backEnd.triple;
  }

  get names(): string[] {
    return definedFunctions(this.module).map(({ name }) => name);
  }

  add(launch: Launch, host: Frame, all: ReadonlyMap<string, DeviceArray>): KernelCall {
    const inside = descendants(launch.body);
    const assignments = inside.flatMap((node) => (node.kind === "run" ? node.assignment : []));
    const nodes = nodesOf(...assignments.flatMap(({ predicate, value }) => [predicate, value]));
    const written = new Set([...assignments.map(({ write }) => write.array), failureFlag]);
    const used = [
      ...assignments.flatMap(accessesOf).map(({ array }) => array),
      ...nodes.flatMap((node) => (node.kind === "indirectRead" ? tableOf(node.array) : [])),
      ...(nodes.some((node) => node.kind === "call" && node.effect === "errno") ? [failureFlag] : []),
    ];
    const arrays = [...new Set(used)].flatMap((name) => all.get(name) ?? []);
    const inputs = nodes.flatMap((node): Role | [] => (node.kind === "input" ? `input ${node.name}` : []));
    const variables = [...host.integers.variables].filter(([name]) => !isOwnVariable(name));
    const wanted = [
      ...variables.map(([, { value }]) => value),
      ...inputs.map((role) => host.valueFor(role)),
      ...arrays.flatMap(({ strides, origin }) => [...strides.map(({ value }) => value), origin]),
    ];
    const scalars: Value[] = [...new Set(wanted.filter(isLocal))];
    if (arrays.length + scalars.length > mostWords)
      throw new Decline(`a kernel would have over ${mostWords} parameters`);

    const number = this.names.length;
    const fn = this.addKernel(number, arrays, scalars.length, written);
    const frame = new Frame({ ...host.kernel, module: this.module }, fn);
    const passed = scalars.map(({ type }, at) => fromWord(frame.writer, fn.parameters[arrays.length + at], type));
    const pass = (value: Value): Value => passed[scalars.indexOf(value)] ?? value;
    for (const [name, integer] of variables)
      frame.integers.variables.set(name, { ...integer, value: pass(integer.value) });
    for (const role of inputs) frame.values.set(role, pass(host.valueFor(role)));
    const places = new Map<string, Place>(
      arrays.map(({ name, strides, origin }, at) => [
        name,
        { base: fn.parameters[at], strides: strides.map(({ value }) => pass(value)), origin: pass(origin) },
      ]),
    );
    const isShared = inside.some(({ kind }) => kind === "barrier");
    for (const node of inside)
      if (node.kind === "allocate" && !places.has(node.buffer.name))
        places.set(node.buffer.name, this.ownBuffer(frame, node.buffer, assignments, isShared));
    this.emitBody(frame, launch, places);
    return { number, arrays, scalars };
  }

  private addKernel(
    number: number,
    arrays: readonly DeviceArray[],
    scalars: number,
    written: ReadonlySet<string>,
  ): IrFunction {
    const types = [...arrays.map(() => pointerType(globalSpace)), ...new Array<Type>(scalars).fill(i64)];
    const fn = addFunction(this.module, `${this.stem}_${number}`, functionType(voidType, types), {
      attributes: Attributes.of("convergent", "nounwind", '"no-builtins"'),
      parameterAttributes: arrays.map(({ name }) =>
        Attributes.of("noalias", ...(written.has(name) ? [] : ["readonly"])),
      ),
    });
    fn.convention = this.backEnd.convention;
    return fn;
  }

  /** In the block's shared memory, or else the thread's own. PoCL gives each block its copy only of a variable named `KERNEL.…`. */
  private ownBuffer(
    frame: Frame,
    { name, extents }: Buffer,
    assignments: readonly Assignment[],
    isShared: boolean,
  ): Place {
    const cellsOf = (from: number): bigint => constantOf(product(extents.slice(from))) ?? 0n;
    const writer = assignments.find(({ write }) => write.array === name);
    const cell = inMemory(writer?.value.type ?? i64);
    const type = arrayType(cell, Math.max(1, Number(cellsOf(0))));
    const base = isShared
      ? addGlobal(this.module, `${frame.writer.ir.fn.name}.shared${this.module.globals.size}`, type, {
          type: pointerType(sharedSpace),
          qualifiers: `addrspace(${sharedSpace})`,
          initializer: textConstant(type, "undef"),
          alignment: 16,
        })
      : frame.writer.ir.alloca(type, { alignment: bytesOf(cell) });
    return { base, type, strides: extents.map((_, d) => int64(cellsOf(d + 1))), origin: int64(0) };
  }

  private emitBody(frame: Frame, { body }: Launch, places: ReadonlyMap<string, Place>): void {
    const { writer, integers } = frame;
    const { ir } = writer;
    const placeOf = (name: string): Place => {
      const place = places.get(name);
      if (place === undefined) throw new Error(`${name} has no place on the device`);
      return place;
    };
    const ofCell = ({ array, subscripts }: Access, cell: Type): Value => {
      const { base, strides, origin, type } = placeOf(array);
      const index = subscripts
        .map((value, d) => writer.binary("mul", integers.wrapped(integers.affine(value)), strides[d]))
        .reduce((a, b) => writer.binary("add", a, b), origin);
      return type ? ir.gep(type, base, [int64(0), index]) : ir.gep(cell, base, [index]);
    };
    const thread = new Thread(frame, this.backEnd, {
      ofCell,
      inTable({ array }, bytes) {
        const { base, origin } = placeOf(tableOf(array));
        return ir.offset(base, writer.binary("add", bytes, origin));
      },
      giveUp: () => void ir.store(integerConstant(i8, 1), placeOf(failureFlag).base, { alignment: 1 }),
    });
    thread.emit(body);
    ir.ret();
    const instructions = instructionsOf(ir.fn);
    if (instructions.some(({ type }) => type.kind === "integer" && type.bits > 64))
      throw new Decline("a kernel's bounds might not fit in 64 bits");
    if (instructions.length > mostInstructions)
      throw new Decline(`a kernel would have over ${mostInstructions} instructions`);
  }
}

export function toWord(writer: Writer, value: Value): Value {
  const { type } = value;
  return writer.ir.resize(
    type.kind === "float" ? writer.cast("bitcast", value, integerType(type.bits)) : value,
    i64,
    "zext",
  );
}

function fromWord({ ir }: Writer, word: Value, type: Type): Value {
  const bits = ir.resize(word, integerType("bits" in type ? type.bits : 64));
  return type.kind === "float" ? ir.cast("bitcast", bits, type) : bits;
}
