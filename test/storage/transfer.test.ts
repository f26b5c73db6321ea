import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { writeExportFile } from "../../src/adapters/storage/transfer/export-file.js";
import { EXPORT_VERSION } from "../../src/domain/storage/export-format.js";
import { fc } from "../support/property.js";
import { scratch } from "../support/scratch.js";
import { newSqlite, put, recordsIn } from "./transfer-support.js";

const sampleOf = (version) => fs.readFileSync(join(import.meta.dirname, "samples", `export-${version}.jsonl`), "utf8");
const SAMPLE = sampleOf(1);
const LINES = SAMPLE.split("\n");
const modeOf = (path) => fs.statSync(path).mode & 0o777;

/** An export whose trailer is right, whatever its lines. */
const sealed = (...records: string[]) => {
  const body = [LINES[0], ...records, ""].join("\n");
  return body + JSON.stringify({ records: records.length, sha256: createHash("sha256").update(body).digest("hex") });
};

it.each(Array.from({ length: EXPORT_VERSION }, (_, index) => index + 1))(
  "imports the sample of version %i",
  async (version) => {
    const store = newSqlite();
    expect(await store.import(sampleOf(version))).toMatchObject({ records: 6, replaced: 0 });
    expect(await store.list("", "notes")).toEqual([
      [{ key: "", value: null, rank: 0 }],
      [
        { key: "a\0b", value: { text: "two\nlines\u2028\ud800" }, rank: -Number.MAX_SAFE_INTEGER },
        { key: "\uffff", value: [1.5, true], rank: 7, expiresAtMs: 32_503_680_000_000.5 },
        { key: "🦀", value: "crab", rank: 0 },
      ],
    ]);
  },
);

it("writes the lines that the newest sample has, but for a record that has expired", async () => {
  const store = newSqlite();
  const sample = sampleOf(EXPORT_VERSION);
  await store.import(sample);
  expect(recordsIn(await store.export())).toEqual(recordsIn(sample).filter((line) => !line.includes("expired")));
});

it.each([
  ["a BOM", `\uFEFF${SAMPLE}`],
  ["CRLF", SAMPLE.replaceAll("\n", "\r\n")],
  ["no final newline", SAMPLE.trimEnd()],
  ["blank lines at its end", `${SAMPLE}\n\r\n`],
  ["a byte to each read", [...Buffer.from(`\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`)].map((byte) => Buffer.of(byte))],
])("takes a file with %s", async (_what, input) => {
  expect(await newSqlite().import(input)).toMatchObject({ records: 6 });
});

const withLines = (start, count, ...added) => LINES.toSpliced(start, count, ...added).join("\n");
function* endless() {
  for (;;) yield Buffer.alloc(1000, "x");
}

it.each([
  ["nothing", "", "import_cut_short", 1, /empty/],
  ["other JSON", '{"a":1}\n', "import_foreign", 1, /not an export/],
  ["a compressed export", gzipSync(SAMPLE), "import_foreign", 1, /not an export/],
  ["a line without end", endless(), "import_foreign", 1, /not an export/],
  ["a newer version", SAMPLE.replace('"version":1', '"version":99'), "import_too_new", 1, /version 99/],
  ["no version", SAMPLE.replace('"version":1,', ""), "import_damaged", 1, /version/],
  ["no trailer", withLines(7, 1), "import_cut_short", 7, /after 6 records/],
  ["half a line", SAMPLE.slice(0, SAMPLE.indexOf("sk-sample") + 9), "import_cut_short", 3, /after 1 record/],
  ["a line that is not JSON", SAMPLE.replace('sk-sample"', "sk-sample"), "import_damaged", 3, /not a JSON object/],
  ["bad UTF-8", Buffer.from(SAMPLE).fill(0xff, 100, 101), "import_damaged", 2, /UTF-8/],
  ["a changed value", SAMPLE.replace("crab", "crib"), "import_damaged", 8, /digest/],
  ["a lost line", withLines(3, 1), "import_damaged", 7, /had 6 records, and now has 5/],
  ["a repeated line", withLines(3, 0, LINES[2]), "import_damaged", 4, /repeated/],
  ["two exports", SAMPLE + SAMPLE, "import_damaged", 9, /more follows/],
  ["no value", sealed('{"space":"a","key":"b","rank":0}'), "import_damaged", 2, /lacks/],
  ["a bad rank", sealed('{"space":"a","key":"b","rank":0.5,"value":1}'), "import_damaged", 2, /rank/],
  ["a bad key", sealed('{"space":"a","key":"\\ud800","rank":0,"value":1}'), "import_damaged", 2, /name/],
])("refuses %s, with the line and the cause, and keeps what the store had", async (_what, input, code, line, cause) => {
  const store = newSqlite();
  await store.commit([put("old", "kept")]);
  const error = await store.import(input, true).catch((thrown) => thrown);
  expect(error).toMatchObject({
    code,
    location: { file: "backup.jsonl", line },
    message: expect.stringMatching(cause),
  });
  expect(error.message).not.toContain("sk-sample");
  expect(await store.list("old", "notes")).toEqual([[{ key: "kept", value: 1, rank: 0 }], []]);
});

it("refuses a file that is cut at any byte, or has any byte changed", async () => {
  const store = newSqlite();
  const bytes = Buffer.from(SAMPLE.trimEnd());
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), async (at, flip) => {
      await expect(store.import(bytes.subarray(0, at))).rejects.toHaveProperty("location.line");
      const changed = Buffer.from(bytes).fill(bytes[at] ^ flip, at, at + 1);
      await expect(store.import(changed)).rejects.toHaveProperty("location.line");
    }),
  );
  await expect(store.export()).rejects.toMatchObject({ code: "export_no_store" });
});

it("leaves no file after a failed import into a new store, and spares a store that appears during one", async () => {
  const store = newSqlite();
  await expect(store.import(withLines(7, 1))).rejects.toMatchObject({ code: "import_cut_short" });
  expect(fs.readdirSync(dirname(store.name))).toEqual([]);
  async function* overtaken() {
    yield Buffer.from(`${LINES[0]}\n`);
    await expect.poll(() => fs.readdirSync(dirname(store.name))).not.toEqual([]);
    await store.commit([put("new", "kept")]);
    yield Buffer.from(withLines(0, 1));
  }
  await expect(store.import(overtaken())).rejects.toMatchObject({ code: "import_store_in_use" });
  expect(await store.list("new", "notes")).toEqual([[{ key: "kept", value: 1, rank: 0 }], []]);
  expect(fs.readdirSync(dirname(store.name)).filter((name) => name.includes(".tmp"))).toEqual([]);
});

it("makes no store for an export of none, nor for a foreign file", async () => {
  const store = newSqlite();
  await expect(store.export()).rejects.toMatchObject({ code: "export_no_store" });
  await expect(store.import("hello")).rejects.toMatchObject({ code: "import_foreign" });
  expect(fs.existsSync(dirname(store.name))).toBe(false);
});

it("closes the store and its folder to other users for a credential, and only then", async () => {
  const store = newSqlite();
  await store.commit([put("a", "b")]);
  const paths = [dirname(store.name), store.name];
  for (const path of paths) fs.chmodSync(path, 0o755);
  await store.import(await store.export(), true);
  expect(paths.map(modeOf)).toEqual([0o755, 0o755]);
  await store.import(SAMPLE, true);
  expect(paths.map(modeOf)).toEqual([0o700, 0o600]);

  fs.chmodSync(paths[0], 0o1777);
  await expect(store.import(SAMPLE, true)).rejects.toThrow(/a folder that all users share/);
});

it("does not export a damaged record", async () => {
  const store = newSqlite();
  await store.commit([put("a", "b")]);
  const database = new Database(store.name);
  database.exec("UPDATE records SET value = '{broken'");
  database.close();
  await expect(store.export()).rejects.toMatchObject({ code: "storage_damaged" });
});

describe("the export's file", () => {
  const writing = (text) => (write) => write(text);

  it("appears only once it is whole, and is its owner's alone from the start", async () => {
    const folder = scratch();
    const file = join(folder, "out");
    await writeExportFile(file, false, async (write) => {
      await write("a");
      expect(fs.existsSync(file)).toBe(false);
      expect(fs.readdirSync(folder).map((name) => modeOf(join(folder, name)))).toEqual([0o600]);
      await write("b");
    });
    expect([fs.readdirSync(folder), fs.readFileSync(file, "utf8"), modeOf(file)]).toEqual([["out"], "ab", 0o600]);
  });

  it("replaces a file only by force, even one that appears meanwhile, and never with a failed export", async () => {
    const folder = scratch();
    const file = join(folder, "out");
    const overtaken = writeExportFile(file, false, async () => fs.writeFileSync(file, "theirs", { mode: 0o644 }));
    await expect(overtaken).rejects.toMatchObject({ code: "export_file_exists" });
    await expect(writeExportFile(file, false, writing("new"))).rejects.toMatchObject({ code: "export_file_exists" });
    const failing = (write) => write("half").then(() => Promise.reject(new Error("no room")));
    await expect(writeExportFile(file, true, failing)).rejects.toMatchObject({ code: "export_failed" });
    expect([fs.readdirSync(folder), fs.readFileSync(file, "utf8")]).toEqual([["out"], "theirs"]);
    await writeExportFile(file, true, writing("new"));
    expect([fs.readFileSync(file, "utf8"), modeOf(file)]).toEqual(["new", 0o600]);
  });

  it("takes the place of nothing but a regular file", async () => {
    await expect(writeExportFile(scratch(), true, writing("x"))).rejects.toThrow(/not a regular file/);
  });
});
