import { equal, lessThan, type Point } from "@hedron/polyhedra";
import { checkSchedule, type Dependence, dependencesOf, primed } from "@hedron/schedule";
import { countersOf, type FlatSchedule, flatScheduleOf, type ScheduledScop, type Statement } from "@hedron/scop";

/** What is wrong with the schedule, if anything: by preference a dependence, with two instances that it reverses. */
export function violationIn(scheduled: ScheduledScop): string | undefined {
  const [violation] = checkSchedule(scheduled);
  if (violation === undefined) return undefined;
  const flat = flatScheduleOf(scheduled.tree);
  for (const dependence of dependencesOf(scheduled.scop)) {
    const point = dependence.kind === "reduction" ? undefined : reversedPair(dependence, flat);
    if (point === undefined) continue;
    const { kind, source, target, sourceAccess } = dependence;
    const instance = (statement: Statement, rename: (name: string) => string): string =>
      `${statement.name}[${countersOf(statement)
        .map((name) => point.get(rename(name)) ?? 0n)
        .join(", ")}]`;
    const sizes = scheduled.scop.parameters.flatMap(({ name }) =>
      point.has(name) ? `${name} = ${point.get(name)}` : [],
    );
    const order = `${instance(source, String)} must run before ${instance(target, primed)}`;
    return `the schedule breaks the ${kind} dependence on ${sourceAccess.array}: ${order}${sizes.length > 0 ? ` when ${sizes.join(", ")}` : ""}`;
  }
  return `the schedule is illegal: ${violation}`;
}

function reversedPair({ source, target, pairs }: Dependence, flat: FlatSchedule): Point | undefined {
  const [earlier, later] = [flat.get(source.name), flat.get(target.name)?.map((time) => time.rename(primed))];
  if (!earlier || !later) return undefined;
  let tied = pairs;
  for (const [d, time] of earlier.entries()) {
    const point = tied.and(lessThan(later[d], time)).sample();
    if (point) return point;
    tied = tied.and(equal(later[d], time));
  }
  return undefined;
}
