import { describe, expect, it } from "vitest";
import { commandPath, splitCommandLine } from "../../src/adapters/cli/command-line.js";
import { fc } from "../support/property.js";

const word = fc.constantFrom("plugins", "list", "help", "--json", "-h", "--configure", "--plugins=x", "a b", "");
const words = fc.array(word, { maxLength: 3 });
const option = fc.record({
  name: fc.constantFrom("config", "plugin"),
  value: fc.oneof(
    fc.constantFrom("help", "-h", "a=b", "two\nlines"),
    fc.string({ minLength: 1 }).filter((value) => !value.startsWith("--")),
  ),
  attached: fc.boolean(),
});
const spell = ({ name, value, attached }) => (attached ? [`--${name}=${value}`] : [`--${name}`, value]);
const valuesOf = (options, name) => options.filter((one) => one.name === name).map(({ value }) => value);
const mixed = fc.array(fc.tuple(words, option));
const flatten = (parts) => parts.flatMap(([others, one]) => [...others, ...spell(one)]);

describe("splitCommandLine", () => {
  it("takes the last config and every plugin from anywhere, and keeps the rest in order", () => {
    fc.assert(
      fc.property(mixed, (parts) => {
        const options = parts.map(([, one]) => one);
        expect(splitCommandLine(flatten(parts), "anywhere")).toEqual({
          config: valuesOf(options, "config").at(-1),
          plugins: valuesOf(options, "plugin"),
          rest: parts.flatMap(([others]) => others),
        });
      }),
    );
  });

  it("leaves alone all that follows the command, or a double dash", () => {
    const tail = fc.array(fc.oneof(fc.string(), fc.constantFrom("--config", "--plugin=", "--")));
    const stop = fc.constantFrom(["leading", "run"], ["leading", "--"], ["anywhere", "--"]);
    fc.assert(
      fc.property(fc.array(option), stop, tail, (options, [reach, first], after) => {
        const line = splitCommandLine([...options.flatMap(spell), first, ...after], reach as any);
        expect(line.rest).toEqual([first, ...after]);
        expect(line.plugins).toEqual(valuesOf(options, "plugin"));
      }),
    );
  });

  it.each([[["--config"]], [["--plugin="]], [["--config", "--json"]]])("refuses %j, which has no path", (argv) => {
    expect(() => splitCommandLine(argv, "anywhere")).toThrow(/needs a path/);
  });
});

describe("commandPath", () => {
  it("is the same with and without the host's options", () => {
    fc.assert(
      fc.property(mixed, (parts) => {
        expect(commandPath(flatten(parts))).toEqual(commandPath(parts.flatMap(([others]) => others)));
      }),
    );
  });

  it.each([
    ["gateway --port 0", ["gateway"]],
    ["help nodes camera", ["nodes", "camera"]],
    ["--help notes", ["notes"]],
    ["notes add --config", ["notes", "add"]],
    ["--version", []],
  ])("reads %s", (line, path) => {
    expect(commandPath(line.split(" "))).toEqual(path);
  });
});
