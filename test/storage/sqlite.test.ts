import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as Scope from "effect/Scope";
import Database from "libsql";
import { expect, it, onTestFinished } from "vitest";
import { FORMAT } from "../../src/adapters/storage/sqlite/format.js";
import { sqliteStorage } from "../../src/adapters/storage/sqlite/layer.js";
import { put } from "../../src/adapters/testing/ports/storage/store.js";
import { Storage } from "../../src/services/ports/storage.js";
import { scratch } from "../support/scratch.js";

const newPath = () => join(scratch(), "state", "chela.sqlite");
const run = Effect.runSync;
const codeOf = (effect) => (run(Effect.flip(effect)) as any).code;

const open = (path: string) => {
  const runtime = ManagedRuntime.make(sqliteStorage(path));
  onTestFinished(() => runtime.dispose());
  const store = runtime.runSync(Storage);
  const scope = run(Scope.make());
  return {
    ...store,
    take: (name) => run(Scope.extend(store.claim(name), scope)),
    release: () => run(Scope.close(scope, Exit.void)),
    close: () => runtime.dispose(),
  };
};

const closedStore = async () => {
  const path = newPath();
  const store = open(path);
  run(store.commit([put("a", "x".repeat(50_000))]));
  await store.close();
  return path;
};

const sql = (path: string, text: string) => {
  const database = new Database(path);
  database.exec(text);
  database.close();
};

const start = (...[command, ...args]: string[]) => {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface({ input: child.stdout });
  const said: any[] = [];
  lines.on("line", (line) => said.push(JSON.parse(line)));
  const ended = once(child, "close").then(([code]) => ({ code, said }));
  const hasSaid = async (count: number) => {
    while (said.length < count) await once(lines, "line");
  };
  const kill = () => {
    child.kill("SIGKILL");
    return ended;
  };
  return { ended, hasSaid, kill };
};

const as = (role: string, path: string) => [
  process.execPath,
  "--import",
  "tsx",
  join(import.meta.dirname, "child.ts"),
  path,
  role,
];

/** Another program, which runs `text` on the file and keeps it open. */
const shell = async (path: string, text: string) => {
  const source = `globalThis.db = new (require("libsql"))(process.argv[1]); db.exec(process.argv[2]); console.log(1); process.stdin.resume()`;
  const child = start(process.execPath, "-e", source, path, text);
  await child.hasSaid(1);
  return child;
};

it("reading creates nothing, and sees a store that another host makes later", () => {
  const path = newPath();
  const reader = open(path);
  expect([run(reader.list("s")), fs.existsSync(dirname(path))]).toEqual([[], false]);
  run(open(path).commit([put("a")]));
  expect(run(reader.count("s"))).toBe(1);
});

it.runIf(process.platform === "linux")(
  "its files are the owner's alone, and closing leaves one file and no handle",
  async () => {
    const path = newPath();
    const store = open(path);
    run(store.commit([put("a")], store.take("job")));
    run(store.list("s"));
    const folder = dirname(path);
    const files = () => ["", ...fs.readdirSync(folder, { recursive: true, encoding: "utf8" })];
    const handles = () =>
      fs
        .readdirSync("/proc/self/fd")
        .map((fd) => `/proc/self/fd/${fd}`)
        .filter((link) => fs.existsSync(link) && fs.readlinkSync(link).startsWith(folder));
    expect(files().map((name) => fs.statSync(join(folder, name)).mode & 0o077)).toEqual([0, 0, 0, 0, 0, 0]);
    expect(handles()).not.toEqual([]);
    await store.close();
    expect([handles(), files()]).toEqual([[], ["", "chela.sqlite", "chela.sqlite-hosts"]]);
  },
);

it.each(Array.from({ length: FORMAT }, (_, index) => index + 1))("opens a store of format %i", (format) => {
  const path = join(scratch(), "chela.sqlite");
  fs.copyFileSync(join(import.meta.dirname, "samples", `format-${format}.sqlite`), path);
  const store = open(path);
  expect(run(store.list("s", { orderBy: "rank" }))).toEqual([
    { key: "é\0😀", value: { list: [1, null, "two"] }, rank: -5, revision: 2 },
    { key: "a", value: "text", rank: 0, revision: 1, expiresAtMs: 9e15 },
  ]);
  expect(run(store.commit([put("a", 2, { ifRevision: 1 })], store.take("job")))).toBe(true);
});

it.each([
  ["storage_too_new", "a newer store", (path) => sql(path, `PRAGMA user_version = ${FORMAT + 1}`)],
  [
    "storage_too_new",
    "a newer store whose writer was killed",
    async (path) => (await shell(path, "PRAGMA user_version = 99")).kill(),
  ],
  [
    "storage_foreign",
    "another program's database",
    (path) => sql(path, "PRAGMA journal_mode = DELETE; PRAGMA application_id = 0"),
  ],
  ["storage_foreign", "a text file", (path) => fs.writeFileSync(path, "Dear diary")],
  ["storage_damaged", "half a store", (path) => fs.truncateSync(path, 8192)],
  ["storage_damaged", "a store with a spoilt record", (path) => sql(path, "UPDATE records SET value = '{'")],
])("gives %s for %s, and leaves it untouched", async (code, _what, spoil) => {
  const path = await closedStore();
  await spoil(path);
  const before = fs.readFileSync(path);
  const store = open(path);
  expect([store.get("s", "a"), store.commit([put("b")]), Effect.scoped(store.claim("job"))].map(codeOf)).toEqual([
    code,
    code,
    code,
  ]);
  await store.close();
  expect(fs.readFileSync(path).equals(before)).toBe(true);
});

it("stops writing to a store that a newer host has migrated meanwhile", () => {
  const path = newPath();
  const store = open(path);
  run(store.commit([put("a")]));
  sql(path, "PRAGMA user_version = 99");
  expect(codeOf(store.commit([put("b")]))).toBe("storage_too_new");
});

it("does not write into a store that has been deleted", () => {
  const path = newPath();
  const store = open(path);
  const claim = store.take("job");
  fs.rmSync(dirname(path), { recursive: true });
  expect(codeOf(store.commit([put("a")], claim))).toBe("storage_claim_lost");
  run(store.commit([put("b")], store.take("job")));
  expect([run(open(path).count("s")), open(path).take("job")]).toEqual([1, undefined]);
});

it("fences a host whose claim was taken over", () => {
  const path = newPath();
  const [first, second] = [open(path), open(path)];
  const claim = first.take("job");
  fs.rmSync(`${path}-hosts`, { recursive: true });
  const taken = second.take("job");
  expect(codeOf(first.commit([put("a")], claim))).toBe("storage_claim_lost");
  first.release();
  expect(run(second.commit([put("a")], taken))).toBe(true);
});

it("sweeps expired records out of the file", () => {
  const path = newPath();
  const store = open(path);
  run(store.commit([put("old", 1, { expiresAtMs: 1 })]));
  run(store.commit([put("new")]));
  expect(new Database(path).prepare("SELECT key FROM records").pluck().all()).toEqual(["new"]);
});

it("after kill -9 every acknowledged commit is whole, and the claim is free at once", async () => {
  const path = newPath();
  const writer = start(...as("writeForever", path));
  await writer.hasSaid(300);
  const { said } = await writer.kill();
  const store = open(path);
  const [a, b] = ["a", "b"].map((keyPrefix) => run(store.list("s", { keyPrefix })).length);
  expect(a).toBe(b);
  expect(a).toBeGreaterThanOrEqual(said.length);
  expect(store.take("job")).toBeDefined();
  expect(fs.readdirSync(`${path}-hosts`)).toHaveLength(1);
});

it("a claim of another process stands for as long as that process", async () => {
  const path = newPath();
  const holder = start(...as("hold", path));
  await holder.hasSaid(1);
  const store = open(path);
  expect(store.take("job")).toBeUndefined();
  await holder.kill();
  expect(store.take("job")).toBeDefined();
});

it("processes that make one store at once, and race in it, lose no write and exit by themselves", async () => {
  const path = newPath();
  const ends = await Promise.all([1, 2, 3].map(() => start(...as("count", path)).ended));
  expect(ends.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(run(open(path).get("s", "n"))?.value).toBe(300);
});

it("names a lock as the cause, reads on, and frees a claim that ended under the lock", async () => {
  const path = await closedStore();
  const store = open(path);
  const claim = store.take("job");
  const other = await shell(path, "BEGIN IMMEDIATE");
  expect(codeOf(store.commit([put("b")]))).toBe("storage_locked");
  expect(run(store.count("s"))).toBe(1);
  store.release();
  await other.kill();
  expect(codeOf(store.commit([put("b")], claim))).toBe("storage_claim_lost");
  const rival = open(path);
  await expect.poll(() => rival.take("job"), { timeout: 30_000 }).toBeDefined();
});

it("names a read-only file as the cause", async () => {
  const path = await closedStore();
  for (const folder of [dirname(path), dirname(dirname(path))]) fs.chmodSync(folder, 0o755);
  fs.chmodSync(path, 0o444);
  expect((await start(...as("writeAsNobody", path)).ended).said).toEqual(["storage_read_only"]);
});

/** The small disk is a mount that only the child sees, which needs Linux's namespaces. */
const onSmallDisk = (folder: string) => [
  "unshare",
  "-rm",
  "sh",
  "-c",
  'mount -t tmpfs -o size=1m small "$0" && exec "$@"',
  folder,
];
const hasSmallDisks = spawnSync("unshare", [...onSmallDisk(import.meta.dirname).slice(1), "true"]).status === 0;

it.runIf(hasSmallDisks)("names a full disk as the cause, and goes on once there is room", async () => {
  const folder = scratch();
  const { said } = await start(...onSmallDisk(folder), ...as("fillDisk", join(folder, "chela.sqlite"))).ended;
  expect(said).toEqual(["storage_full", "ok", "storage_full", "ok", ["first", "second"]]);
});
