/** Seeded functions in a front end's style, with arbitrary control flow: nested, irreducible and unreachable. */

export function randomSource(seed: number): (bound: number) => number {
  let state = seed * 7919 + 1;
  return (bound) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/**
 * `i32 @f<seed>(i32)`. Each backward edge passes through a test that spends fuel, so every call ends; counters move by
 * small steps, so `nsw` is true; and `@trace` hashes what is stored to it, so the order of effects shows.
 */
function randomFunction(seed: number): string {
  const random = randomSource(seed);
  const pick = <T>(items: T[]) => items[random(items.length)];
  const count = 2 + random(9);
  const variables = ["%a", "%b", "%c"];
  const lines: string[] = [];
  const detours: string[] = [];
  let temporaries = 0;
  const emit = (text: string) => {
    lines.push(`%t${++temporaries} = ${text}`);
    return `%t${temporaries}`;
  };
  const load = (slot: string) => emit(`load i32, ptr ${slot}`);
  const operand = () => (random(4) === 0 ? String(random(7) - 2) : load(pick([...variables, "%i", "%j", "@trace"])));
  const trace = (value: string) => {
    lines.push(`store i32 ${emit(`add i32 ${emit(`mul i32 ${load("@trace")}, 31`)}, ${value}`)}, ptr @trace`);
  };
  const statements = [
    () => lines.push(`store i32 ${operand()}, ptr ${pick(variables)}`),
    () => {
      const opcode = pick(["add", "sub", "mul", "xor", "and", "or"]);
      lines.push(`store i32 ${emit(`${opcode} i32 ${operand()}, ${operand()}`)}, ptr ${pick(variables)}`);
    },
    () => {
      const counter = pick(["%i", "%j"]);
      lines.push(
        `store i32 ${emit(`${pick(["add", "sub"])} nsw i32 ${load(counter)}, ${1 + random(2)}`)}, ptr ${counter}`,
      );
    },
    () => {
      const wide = emit(`sext i32 ${emit(`mul nsw i32 ${load("%i")}, ${load("%j")}`)} to i64`);
      trace(emit(`trunc i64 ${emit(`lshr i64 ${wide}, 20`)} to i32`));
    },
    () => trace(operand()),
  ];
  const target = (from: number) => {
    const to = random(3) === 0 ? random(from + 1) : Math.min(count, from + 1 + random(2));
    if (to > from) return `label %b${to}`;
    const id = ++temporaries;
    detours.push(`back${id}:`, `%fuel${id} = load i32, ptr %fuel`, `%left${id} = add nsw i32 %fuel${id}, -1`);
    detours.push(`store i32 %left${id}, ptr %fuel`, `%go${id} = icmp sgt i32 %left${id}, 0`);
    // Tested at the bottom, or with a latch of its own as in a loop tested at the top.
    if (random(2) === 0) detours.push(`br i1 %go${id}, label %b${to}, label %b${count}`);
    else detours.push(`br i1 %go${id}, label %latch${id}, label %b${count}`, `latch${id}:`, `br label %b${to}`);
    return `label %back${id}`;
  };

  for (const slot of [...variables, "%i", "%j", "%fuel"]) {
    lines.push(`${slot} = alloca i32`, `store i32 ${slot === "%fuel" ? 12 : pick(["%x", "0", "1"])}, ptr ${slot}`);
  }
  lines.push("br label %b0");
  for (let block = 0; block < count; block++) {
    lines.push(`b${block}:`);
    for (let left = random(4); left > 0; left--) pick(statements)();
    const kind = random(6);
    if (kind < 2) lines.push(`br ${target(block)}`);
    else if (kind < 5) {
      const test = emit(`icmp ${pick(["slt", "ne", "eq", "uge", "sle", "ugt"])} i32 ${operand()}, ${operand()}`);
      lines.push(`br i1 ${test}, ${target(block)}, ${target(block)}`);
    } else lines.push(`switch i32 ${operand()}, ${target(block)} [ i32 0, ${target(block)} i32 1, ${target(block)} ]`);
  }
  lines.push(`b${count}:`);
  for (const slot of [...variables, "%i"]) trace(load(slot));
  lines.push(`ret i32 ${load("@trace")}`);
  return `define i32 @f${seed}(i32 %x) {\nentry:\n${[...lines, ...detours].join("\n")}\n}\n`;
}

/** A program that prints, for each seed, what its function returns on several arguments. */
export function randomProgram(seeds: number[]): string {
  const calls = seeds.flatMap((seed) =>
    [-3, 0, 1, 4].flatMap((argument, k) => [
      "store i32 0, ptr @trace",
      `%r${seed}.${k} = call i32 @f${seed}(i32 ${argument})`,
      `call i32 (ptr, ...) @printf(ptr @format, i32 ${seed}, i32 %r${seed}.${k})`,
    ]),
  );
  return `@trace = global i32 0
@format = constant [7 x i8] c"%d %d\\0A\\00"
declare i32 @printf(ptr, ...)
${seeds.map(randomFunction).join("")}
define i32 @main() {\n${calls.join("\n")}\nret i32 0\n}\n`;
}

export function seedsUpTo(count: number): number[] {
  return Array.from({ length: count }, (_, seed) => seed);
}
