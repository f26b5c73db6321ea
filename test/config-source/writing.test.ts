import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import JSON5 from "json5";
import { describe, expect, it } from "vitest";
import { childrenOf, getIn, setIn } from "../../src/domain/data.js";
import { fc } from "../support/property.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { open, openFile } from "./source.js";

const changed = (config: unknown, change: (config: any) => unknown) => {
  const copy = structuredClone(config);
  change(copy);
  return copy;
};

/** The file's text after `change`, having checked that it reads back. */
const edit = async (text: string, change: (config: any) => unknown, options = {}) => {
  const source = openFile(text, options);
  const after = changed(source.read().value, change);
  await source.write(source.read().value, after);
  expect(source.read().value).toEqual(after);
  return source.text();
};

describe("the text", () => {
  it.each<[string, string, (config: any) => unknown, string]>([
    ["a value", "{ a: /* why */ 0x10, b: 'x' }", (c) => (c.b = `it's "y"`), `{ a: /* why */ 0x10, b: 'it\\'s "y"' }`],
    [
      "a key in a file with a BOM and CRLF",
      "\uFEFF{\r\n\ta: 1, // one\r\n}\r\n",
      (c) => (c.b = { c: [2] }),
      "\uFEFF{\r\n\ta: 1, // one\r\n\tb: {\r\n\t\tc: [\r\n\t\t\t2,\r\n\t\t],\r\n\t},\r\n}\r\n",
    ],
    ["a key in JSON", '{\n  "a": {}\n}', (c) => (c.a.b = 1), '{\n  "a": {\n    "b": 1\n  }\n}'],
    ["a key after a comment", "{\n  a: 1 // one\n}", (c) => (c.b = 2), "{\n  a: 1, // one\n  b: 2\n}"],
    ["a key on one line", "{ a: 1 }", (c) => (c["b-c"] = { d: 2 }), '{ a: 1, "b-c": { d: 2 } }'],
    ["the last key of JSON", '{\n  "a": 1,\n  "b": 2\n}', (c) => delete c.b, '{\n  "a": 1\n}'],
    [
      "a key among comments",
      "{\n  // head\n  a: 1, // one\n  b: 2,\n}",
      (c) => delete c.a,
      "{\n  // head\n  // one\n  b: 2,\n}",
    ],
    ["a key set to undefined", "{ a: 1, b: 2 }", (c) => (c.b = undefined), "{ a: 1 }"],
    ["a repeated key", "{ a: { b: 1 }, a: { b: 1 } }", (c) => (c.a.b = 2), "{ a: { b: 2 } }"],
    ["list elements", "{ a: [1, 2] }", (c) => (c.a = [0, 1, 3, 2, 4]), "{ a: [0, 1, 3, 2, 4] }"],
    [
      "the order of a list",
      "{ a: [{ /* x */ x: 1 }, { /* y */ y: 1 }] }",
      (c) => c.a.reverse(),
      "{ a: [{ /* y */ y: 1 }, { /* x */ x: 1 }] }",
    ],
    [
      "an element whose neighbour goes",
      "{ a: [{ id: 1, n: 0 }, { id: 2, /* two */ n: 1 }] }",
      (c) => (c.a = [{ id: 2, n: 5 }]),
      "{ a: [{ id: 2, /* two */ n: 5 }] }",
    ],
    ["a file of comments", "// mine", (c) => (c.a = 1), '// mine\n{\n  "a": 1\n}\n'],
  ])("changes by no more than %s", async (_, text, change, expected) => {
    expect(await edit(text, change)).toBe(expected);
  });

  const key = fc.constantFrom("a", "b", "c", "0", "a b", "", "null", "__proto__", "constructor");
  const text = fc.array(
    fc.constantFrom("${A}", "${NO}", "$", "va", "'", '"', "\\", "\n", "//", "*/", "é", "\u2028", "\ud800"),
    { maxLength: 3 },
  );
  const { record, value } = fc.letrec<{ record: object; value: unknown }>((tie) => ({
    record: fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 1, 2, -1.5, Infinity),
      text.map((parts) => parts.join("")),
      fc.array(tie("value"), { maxLength: 4 }),
      tie("record"),
    ),
  }));
  const layout = fc.record({
    eol: fc.constantFrom("\n", "\r\n"),
    trailing: fc.boolean(),
    gaps: fc.array(fc.constantFrom("", " ", "\n  ", " /* # */ ", " // # it's \"{,\n", "/** #\n*/"), { minLength: 1 }),
  });

  /** Writes `config` with numbered comments between its tokens, each listed with the member that it lies in. */
  const render = (config: unknown, { eol, trailing, gaps }: any) => {
    const comments: Array<{ mark: string; path: any[] }> = [];
    let count = 0;
    const gap = (path: any[]) =>
      gaps[count++ % gaps.length].replaceAll("\n", eol).replace("#", () => {
        comments.push({ mark: `<${count}>`, path });
        return `<${count}>`;
      });
    const print = (value: unknown, path: any[]): string => {
      if (typeof value === "string") return JSON.stringify(value).replaceAll("\u2028", "\\u2028");
      if (typeof value !== "object" || value === null) return String(value);
      const members = childrenOf(value).map(([key, child]) => {
        const name = typeof key === "string" ? `${JSON5.stringify(key)}:${gap([...path, key])}` : "";
        return gap(path) + name + print(child, [...path, key]) + gap(path);
      });
      const body = members.join(",") + (trailing && members.length > 0 ? "," : "") + gap(path);
      return Array.isArray(value) ? `[${body}]` : `{${body}}`;
    };
    return { text: gap([]) + print(config, []) + gap([]), comments };
  };
  const pathsOf = (value: unknown, path: any[] = []): any[][] =>
    childrenOf(value).flatMap(([key, child]) => [[...path, key], ...pathsOf(child, [...path, key])]);
  const spelt = (value: unknown): unknown =>
    typeof value === "object" && value !== null
      ? [
          Array.isArray(value),
          childrenOf(value)
            .map(([key, child]) => [key, spelt(child)])
            .sort(([a], [b]) => (`${a}` < `${b}` ? -1 : 1)),
        ]
      : value;

  it("reads back as the new config, whatever the two are", async () => {
    const { dir, read, write, text } = openFile("", { env: { A: "va" } });
    await fc.assert(
      fc.asyncProperty(record, record, layout, async (first, after, layout) => {
        const rendered = render(first, layout);
        writeFiles(dir, { "chela.json5": rendered.text });
        await write(read().value, after);
        expect(spelt(read().value)).toEqual(spelt(after));
        for (const { mark, path } of rendered.comments) if (path.length === 0) expect(text()).toContain(mark);
      }),
      { numRuns: 300 },
    );
  });

  it("keeps every comment outside the part that changed", async () => {
    const { dir, read, write, text } = openFile("", { env: { A: "va" } });
    await fc.assert(
      fc.asyncProperty(record, layout, fc.nat(), value, async (first, layout, pick, next) => {
        const rendered = render(first, layout);
        writeFiles(dir, { "chela.json5": rendered.text });
        const before = read().value;
        const paths = [...pathsOf(before), ["new"]];
        const at = paths[pick % paths.length] as any[];
        const after = setIn(before, at, next);
        await write(before, after);
        expect(spelt(read().value)).toEqual(spelt(after));
        // An element that comes to equal a neighbour is taken for a copy of it, and replaced whole.
        const element = at.findIndex((key) => typeof key === "number");
        const part = element < 0 ? at : at.slice(0, element + 1);
        const outside = rendered.comments.filter(({ path }) => !part.every((key, index) => path[index] === key));
        for (const { mark } of outside) expect(text()).toContain(mark);
      }),
      { numRuns: 300 },
    );
  });

  it("reads back after any rearrangement of a list, with no variable's value in it", async () => {
    const { dir, read, write, text } = openFile("", { env: { A: "hidden-a", B: "hidden-b" } });
    const item = fc.constantFrom<unknown>(1, "x", "${A}", "to ${B}", { k: "${A}", n: 1 }, { k: "${B}", n: 1 }, [
      "${B}",
    ]);
    await fc.assert(
      fc.asyncProperty(fc.array(item), fc.array(fc.nat(12)), layout, async (list, picks, layout) => {
        writeFiles(dir, { "chela.json5": render({ list }, layout).text });
        const before = read().value;
        const after = { list: picks.map((pick) => getIn(before, ["list", pick]) ?? pick) };
        await write(before, after);
        expect(read().value).toEqual(after);
        expect(text()).not.toContain("hidden");
      }),
      { numRuns: 300 },
    );
  });
});

describe("references", () => {
  const env = { KEY: "sk-very-secret", TWIN: "sk-very-secret", PORT: "80" };

  it.each<[string, string, (config: any) => unknown, string]>([
    ["another key changes", '{ k: "${KEY}", n: 1 }', (c) => c.n++, '{ k: "${KEY}", n: 2 }'],
    ["the value moves", '{ k: "${KEY}" }', (c) => Object.assign(c, { j: c.k, k: 1 }), '{ k: 1, j: "${KEY}" }'],
    ["it is put in a string", '{ k: "${KEY}" }', (c) => (c.h = `Bearer ${c.k}`), '{ k: "${KEY}", h: "Bearer ${KEY}" }'],
    ["it is cut from a string", '{ h: "Bearer ${KEY}" }', (c) => (c.h = c.h.slice(7)), '{ h: "${KEY}" }'],
    [
      "two have one value",
      '{ l: [["${KEY}"], ["${TWIN}", 1]] }',
      (c) => c.l.reverse(),
      '{ l: [["${TWIN}", 1], ["${KEY}"]] }',
    ],
    ["the variable is unset", '{ p: "${NO}/a" }', (c) => (c.p += "b"), '{ p: "${NO}/ab" }'],
    ["an unset one follows a $", '{ p: "${NO}" }', (c) => (c.p = `$${c.p}`), '{ p: "$$${NO}" }'],
    ["a short value recurs", '{ p: "${PORT}" }', (c) => (c.q = "1980s"), '{ p: "${PORT}", q: "1980s" }'],
    ["a literal looks like one", "{ n: 1 }", (c) => (c.n = "${KEY} $${KEY}"), '{ n: "$${KEY} $$${KEY}" }'],
  ])("are kept right when %s", async (_, text, change, expected) => {
    expect(await edit(text, change, { env })).toBe(expected);
  });

  it("stand for a value that is copied out of an included file", async () => {
    const options = { env, others: { inc: { k: "${KEY}" } } };
    expect(await edit('{ i: { $include: "inc" } }', (c) => (c.k = c.i.k), options)).toContain('k: "${KEY}"');
  });

  it("stand for a value whose variable has changed since", async () => {
    const { write, text } = openFile({ k: "${KEY}" }, { env });
    await write({ k: "sk-rotated-out" }, { j: "sk-rotated-out" });
    expect(JSON.parse(text())).toEqual({ j: "${KEY}" });
  });

  const one = { source: "file", provider: "f", id: "/one" };
  const two = { source: "exec", provider: "x", id: "two" };
  const resolved = { token: "secret-one", list: [{ id: 1, key: "secret-two" }, { id: 2 }] };
  const withRefs = () => openFile({ token: one, list: [{ id: 1, key: two }, { id: 2 }] });

  it("stay SecretRefs when their resolved values stay, move or are copied", async () => {
    const { write, text } = withRefs();
    await write(resolved, {
      token: "secret-one",
      list: [{ id: 3, key: "secret-one" }, { id: 2 }, { id: 9, key: "secret-two" }],
    });
    expect(JSON.parse(text())).toEqual({ token: one, list: [{ id: 3, key: one }, { id: 2 }, { id: 9, key: two }] });
  });

  it("give way to a new value", async () => {
    const { write, text } = withRefs();
    await write(resolved, { ...resolved, token: "fresh" });
    expect(JSON.parse(text()).token).toBe("fresh");
  });

  it.each([{ header: "Bearer secret-one" }, { "secret-one": { a: "is secret-two" } }])(
    "stop a write that would show a secret, as %j",
    async (extra) => {
      const { writeError, text } = withRefs();
      const original = text();
      const error = await writeError(resolved, { ...resolved, ...extra });
      expect(error.code).toBe("config_write_failed");
      expect(error.message).not.toContain("secret-");
      expect(text()).toBe(original);
    },
  );
});

describe("a file that has moved on", () => {
  it("takes every one of many writes made at once, from any host", async () => {
    const { file, read } = openFile({ list: ["first"] });
    const before = read().value;
    const names = Array.from({ length: 20 }, (_, n) => `n${n}`);
    await Promise.all(names.map((n) => open({ config: file }).write(before, { list: ["first", n], map: { [n]: 1 } })));
    expect(read().value).toEqual({ list: ["first", ...names], map: Object.fromEntries(names.map((n) => [n, 1])) });
  });

  it("loses the element that was meant, wherever it now is", async () => {
    const { write, read } = openFile({ list: ["by hand", "a", "b"] });
    await write({ list: ["a", "b"] }, { list: ["b"] });
    expect(read().value).toEqual({ list: ["by hand", "b"] });
  });

  it("refuses to guess at an element that is no longer there", async () => {
    const { writeError } = openFile({ list: [{ id: "other", on: true }] });
    const error = await writeError({ list: [{ id: "a", on: true }] }, { list: [{ id: "a", on: false }] });
    expect(error.message).toContain("list was changed in the file");
  });

  it("does not gain defaults that were filled in and left alone", async () => {
    const { write, read } = openFile({});
    await write({ a: { b: { x: 1, y: 1, z: 1 } } }, { a: { b: { x: 1, y: 2, z: 2 } } });
    expect(read().value).toEqual({ a: { b: { y: 2, z: 2 } } });
  });

  it("is left alone when it no longer parses", async () => {
    const { writeError, text } = openFile("{ a: ");
    expect((await writeError({}, { b: 1 })).code).toBe("config_syntax");
    expect(text()).toBe("{ a: ");
  });
});

describe("the file", () => {
  it("is replaced behind its link, with its mode and nothing left over", async () => {
    const dir = scratch({ "real/c.json5": "{ a: 1 }" });
    const [real, link] = [join(dir, "real/c.json5"), join(dir, "link")];
    chmodSync(real, 0o664);
    symlinkSync(real, link);
    const { ino } = statSync(real);
    await open({ config: link }).write({ a: 1 }, { a: 2 });
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(readFileSync(real, "utf8")).toBe("{ a: 2 }");
    expect(statSync(real).mode & 0o777).toBe(0o664);
    expect(statSync(real).ino).not.toBe(ino);
    expect(readdirSync(join(dir, "real"))).toEqual(["c.json5"]);
  });

  it("is created private when it is the default, and only by a change", async () => {
    const HOME = scratch();
    const { file, write, read } = open({ env: { HOME } });
    await write({}, {});
    expect(readdirSync(HOME)).toEqual([]);
    await write({}, { a: 1 });
    expect(read().value).toEqual({ a: 1 });
    expect(statSync(file as string).mode & 0o777).toBe(0o600);
  });

  it("fails with the system's reason when it cannot be made", async () => {
    const error = await open({ env: { HOME: scratch({ ".chela": "a file" }) } }).writeError({}, { a: 1 });
    expect(error).toMatchObject({ code: "config_write_failed", message: expect.stringMatching(/ENOTDIR|EEXIST/) });
  });

  it("is not written when it is OpenClaw's, or there is none", async () => {
    const { file, text } = openFile("{}");
    for (const options of [{ env: { OPENCLAW_CONFIG_PATH: file } }, { config: {} }]) {
      expect((await open(options).writeError({}, { a: 1 })).code).toBe("config_read_only");
    }
    expect(text()).toBe("{}");
  });

  const including = '{ n: 1, a: { b: { $include: "inc" } }, list: [{ $include: "inc" }] }';
  const others = { inc: { x: [1] } };

  it.each<(config: any) => unknown>([
    (c) => c.a.b.x.push(2),
    (c) => (c.a.b.y = 1),
    (c) => delete c.a,
    (c) => c.list.pop(),
    (c) => c.list.push(c.list[0]),
  ])("is not touched at all by a change that meets an include: %s", async (change) => {
    const { read, writeError, text } = openFile(including, { others });
    const after = changed({ ...read().value, n: 2 }, change);
    expect((await writeError(read().value, after)).code).toBe("config_read_only");
    expect(text()).toBe(including);
  });

  it("takes a change beside an include", async () => {
    expect(await edit(including, (c) => c.list.unshift(0), { others })).toContain('[0, { $include: "inc" }]');
  });

  it("refuses what it could not read back", async () => {
    const cycle: any = {};
    cycle.self = cycle;
    const { writeError, text } = openFile("{}");
    for (const after of [null, cycle, { a: { $include: "x" } }, { big: "x".repeat(2 ** 21) }]) {
      expect((await writeError({}, after)).code).toBe("config_write_failed");
    }
    expect(text()).toBe("{}");
  });
});
