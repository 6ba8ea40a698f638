/**
 * Pipeline text, as `opt -passes=` takes it:
 *
 *     pipeline = element { "," element }
 *     element  = name [ "<" parameters ">" ] [ "(" [ pipeline ] ")" ]
 */

export interface PipelineElement {
  /** `print` in `print<loops>`. */
  readonly name: string;
  /** `loops` in `print<loops>`. */
  readonly parameters: string | undefined;
  /** The name with its parameters. */
  readonly text: string;
  readonly inner: readonly PipelineElement[] | undefined;
  /** The whole pipeline, and where this element starts in it. */
  readonly source: string;
  readonly offset: number;
}

/** The message names the column, and goes on with the pipeline and a caret under the place. */
export class PipelineError extends Error {
  override readonly name = "PipelineError";
  readonly column: number;

  constructor(
    readonly reason: string,
    { source, offset }: Pick<PipelineElement, "source" | "offset">,
  ) {
    super(`pipeline, column ${offset + 1}: ${reason}\n  ${source}\n  ${" ".repeat(offset)}^`);
    this.column = offset + 1;
  }
}

const deepestNesting = 64;

export function parsePipelineText(source: string): PipelineElement[] {
  let at = 0;
  let nesting = 0;
  const fail = (reason: string, offset = at): never => {
    throw new PipelineError(reason, { source, offset });
  };
  const accept = (character: string): boolean => {
    while (/\s/.test(source[at] ?? "")) at++;
    if (source[at] !== character) return false;
    at++;
    return true;
  };
  const parameters = (): string => {
    const start = at;
    for (let depth = 1; depth > 0; at++) {
      if (at >= source.length) fail("this '<' has no matching '>'", start - 1);
      depth += source[at] === "<" ? 1 : source[at] === ">" ? -1 : 0;
    }
    return source.slice(start, at - 1);
  };
  const nested = (): PipelineElement[] => {
    const opening = at - 1;
    if (accept(")")) return [];
    if (++nesting > deepestNesting) fail(`pipelines are nested more than ${deepestNesting} deep`, opening);
    const elements = list();
    nesting--;
    if (accept(")")) return elements;
    return at < source.length ? fail("expected ',' or ')'") : fail("this '(' has no matching ')'", opening);
  };
  const element = (): PipelineElement => {
    const [spaced, name] = /^\s*([^\s,()<>]*)/.exec(source.slice(at)) ?? ["", ""];
    at += spaced.length;
    const offset = at - name.length;
    if (name === "") fail("expected the name of a pass");
    const given = accept("<") ? parameters() : undefined;
    const text = given === undefined ? name : `${name}<${given}>`;
    return { name, parameters: given, text, inner: accept("(") ? nested() : undefined, source, offset };
  };
  const list = (): PipelineElement[] => {
    const elements = [element()];
    while (accept(",")) elements.push(element());
    return elements;
  };
  const elements = list();
  return at < source.length ? fail(source[at] === ")" ? "this ')' has no matching '('" : "expected ','") : elements;
}
