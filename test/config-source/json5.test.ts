import { execFileSync } from "node:child_process";
import { join } from "node:path";
import * as Either from "effect/Either";
import JSON5 from "json5";
import { describe, expect, it } from "vitest";
import { editJson5 } from "../../src/adapters/json5/edit.js";
import { outlineOf } from "../../src/adapters/json5/outline.js";
import { readJson5File } from "../../src/adapters/json5/read.js";
import { fc } from "../support/property.js";
import { scratch } from "../support/scratch.js";

const limits = { maxBytes: 1_000_000 };
const read = (content: string | Buffer) => readJson5File(join(scratch({ f: content }), "f"), limits);
const documentOf = (content: string) => Either.getOrThrow(read(content));
const faultOf = (content: string | Buffer) => Either.getOrThrow(Either.flip(read(content)));

const sample = `{ id: "a", // a "note": here
  /* it's { */ 'list': [
    1,
    { "deep": 'x // y' },
  ],
}
`;
const savedAs = {
  LF: (text: string) => text,
  CRLF: (text: string) => text.replaceAll("\n", "\r\n"),
  CR: (text: string) => text.replaceAll("\n", "\r"),
  BOM: (text: string) => `\uFEFF${text}`,
};

describe.each(Object.entries(savedAs))("a file saved with %s", (_, save) => {
  it("gives the same value and positions", () => {
    const { value, locate } = documentOf(save(sample));
    expect(value).toEqual({ id: "a", list: [1, { deep: "x // y" }] });
    expect(locate(["id"])).toMatchObject({ line: 1, column: 3 });
    expect(locate(["list"])).toMatchObject({ line: 2, column: 16 });
    expect(locate(["list", 1, "deep"])).toMatchObject({ line: 4, column: 7 });
    expect(locate(["list", 1, "absent", 0])).toMatchObject({ line: 4, column: 5 });
  });

  it.each([
    ["{ a: 1 b: 2 }", /Unexpected character "b"/, 1, 8],
    ["{\n  a: 1\n  b: 2 }", /Unexpected character "b"/, 3, 3],
    ['{\n  a: "open\n}', /line ends inside a string/, 2, 11],
    ["{\n  a: “x” }", /Quotes must be straight/, 2, 6],
    ["```json\n{}\n```", /Markdown fence/, 1, 1],
    ["{\n  # note\n}", /comment starts with/, 2, 3],
    ["{\n  a: [1,\n", /cut short/, 2, 9],
    ["{\n  a: { b: 1,\n  'b': 2 } }", /key b is written twice.* line 2/, 3, 3],
  ])("places the fault in %j", (text, message, line, column) => {
    expect(faultOf(save(text))).toMatchObject({
      kind: "syntax",
      message: expect.stringMatching(message),
      location: { line, column },
    });
  });
});

it("calls every truncation cut short", () => {
  for (let length = 1; length < sample.trimEnd().length; length++) {
    expect(faultOf(sample.slice(0, length)).message).toMatch(/cut short/);
  }
});

it.each([
  ["empty", "", /empty/],
  ["only comments", "// nothing\n", /only comments/],
  ["UTF-16", Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
  ["UTF-16 with no mark", Buffer.from("{}", "utf16le"), /not UTF-8/],
  ["Latin-1", Buffer.from('{ a: "é" }', "latin1"), /not UTF-8/],
  ["too large", " ".repeat(1_000_001), /limit is 1000000/],
  ["too deep", "[".repeat(65) + "]".repeat(65), /more than 64 deep/],
  ["too deep under a repeated key", `{a:${"[".repeat(50_000)}${"]".repeat(50_000)},a:1}`, /more than 64 deep/],
])("names the cause when a file is %s", (_, content, message) => {
  expect(faultOf(content).message).toMatch(message);
});

it("tells a missing file from a folder, and does not wait on a pipe", () => {
  const dir = scratch({ plain: "" });
  execFileSync("mkfifo", [join(dir, "pipe")]);
  const at = (name: string) => Either.getOrThrow(Either.flip(readJson5File(join(dir, name), limits)));
  expect(at("absent").kind).toBe("missing");
  expect(at("plain/below").kind).toBe("missing");
  expect(at(".")).toMatchObject({ kind: "unreadable", message: expect.stringContaining("folder") });
  expect(at("pipe")).toMatchObject({ kind: "unreadable", message: expect.stringContaining("pipe") });
});

it("does not quote the file in a message", () => {
  expect(faultOf('{ "token": hunter2 }').message).not.toContain("hu");
});

it("lets a key repeat where nothing is lost", () => {
  expect(documentOf(`{ a: [1], "a": [ 1 ], "//": "one", "//": "two" }`).value).toMatchObject({ a: [1] });
});

it.each(['{"__proto__":{"x":1}}', "{__proto__:{x:1}}"])("keeps __proto__ as data in %s", (text) => {
  const { value } = documentOf(text);
  expect(Object.entries(value as object)).toEqual([["__proto__", { x: 1 }]]);
  expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
});

it("locates keys that are escaped or look like values", () => {
  const { locate } = documentOf("{\nnull: +.5,\n\\u0061b: 'x\\\ny',\n'\\x41': 0x1F }");
  expect(["null", "ab", "A"].map((key) => locate([key]).line)).toEqual([2, 3, 5]);
});

it("outlines every member of any document", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom(JSON.stringify, JSON5.stringify), (value, print: any) => {
      const text = print(value, null, 1);
      const check = (outline: any, expected: any) => {
        expect(JSON5.parse(text.slice(outline.start, outline.end))).toEqual(expected);
        expect(outline.members).toHaveLength(typeof expected === "object" ? Object.keys(expected ?? {}).length : 0);
        for (const member of outline.members) check(member.value, expected[member.key]);
      };
      check(outlineOf(text), JSON5.parse(text));
    }),
  );
});

it("refuses a megabyte of comments that never close", () => {
  expect(faultOf("/* ".repeat(333_000)).message).toMatch(/cut short/);
});

it("locates each key of a large file", () => {
  const names = Array.from({ length: 60_000 }, (_, index) => `k${index}`);
  const { locate } = documentOf(`{${names.map((name) => `"${name}":1`).join(",\n")}}`);
  expect(names.every((name, index) => locate([name]).line === index + 1)).toBe(true);
});

it.each(["\u2028", "\u2029"])("keeps the line separator that ends a comment when the next member is removed", (end) => {
  expect(editJson5(`{ // note${end}a: 1 }`, [{ op: "remove", path: ["a"] }])).toBe(`{ // note${end}}`);
});
