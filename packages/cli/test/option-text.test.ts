import fc from "fast-check";
import { expect, test } from "vitest";
import { optionsIn, optionsText } from "../src/driver/option-text.ts";

test.each([
  [`-a='x  y' -b="it's here"\t-c`, ["-a=x  y", "-b=it's here", "-c"]],
  [`-a='it's here' -b=''`, ["-a=it's here", "-b="]],
  [String.raw`-a=^(b\.c|it's)$ -b=' -c`, [String.raw`-a=^(b\.c|it's)$`, "-b='", "-c"]],
])("%s", (text, options) => {
  expect(optionsIn(text)).toEqual(options);
});

test("written options read back the same", () => {
  const option = fc.string({ unit: fc.constantFrom(..."a \n\\'=-") }).map((value) => `-name=${value}`);
  fc.assert(
    fc.property(fc.array(option), (options) => void expect(optionsIn(optionsText(options))).toEqual(options)),
    { seed: 1 },
  );
});

test("a value that no quotes can hold is refused", () => {
  expect(() => optionsText([`-name=a' b" c`])).toThrow("both kinds of quote");
});
