import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import * as Context from "effect/Context";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { freePort, PASSWORD } from "../../bench/hosts/postgres.mjs";
import { Replicas } from "../../src/services/host/replicas.js";
import { connect, gateway } from "../protocol/support.js";
import { inline, refusal, startHost } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { newDatabase, sql, wireTo } from "./support.js";

/** A new database, and its URL through a PgBouncer that has `settings` beside its defaults. */
const pooled = async (...settings: string[]) => {
  const [direct, port, folder] = [await newDatabase(), await freePort(), scratch()];
  const url = new URL(direct);
  const ini = [
    "[databases]",
    `* = host=127.0.0.1 port=${url.port}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = scram-sha-256",
    "auth_file = users.txt",
    ...settings,
  ];
  writeFiles(folder, { "pgbouncer.ini": ini.join("\n"), "users.txt": `"chela" "${PASSWORD}"\n` });
  chmodSync(folder, 0o755);
  // It refuses to run as root.
  const args = [...(process.getuid?.() === 0 ? ["--user", "nobody"] : []), "pgbouncer.ini"];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn("pgbouncer", args, { cwd: folder, env, stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(child, "close");
  onTestFinished(async () => void (child.kill() && (await ended)));
  let log = "";
  child.stderr.on("data", (data) => {
    log += data;
  });
  await expect.poll(() => log).toContain("process up");
  url.port = String(port);
  return { direct, url: url.href };
};

/** Leaves the pooler with so many idle backends. */
const warm = async (url: string, backends: number) => {
  const clients = Array.from({ length: backends }, () => new pg.Client(url));
  for (const client of clients) await client.connect().then(() => client.query("BEGIN"));
  for (const client of clients) await client.query("COMMIT").then(() => client.end());
};

const LOCKS = `SELECT pid FROM pg_locks WHERE locktype = 'advisory'
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

it.each([
  ["one backend", 1, 0],
  ["several backends", 3, 0],
  ...[2, 3, 4, 5].map((count) => [`${count} backends that take turns`, count, 1] as const),
])("transaction mode is refused, with %s", async (_, backends, roundRobin) => {
  const { url } = await pooled("pool_mode = transaction", `server_round_robin = ${roundRobin}`);
  await warm(url, backends);
  const error = await refusal(startHost({ config: { storage: { url } } }));
  expect(error).toMatchObject({ code: "storage_unsupported", fix: expect.stringContaining("session mode") });
  expect(error.message).toContain("is behind a pooler that shares connections");
  expect(error.message).not.toContain(PASSWORD);
});

it("a host that is refused leaves neither its lock nor its settings on the pooler's backend", async () => {
  const { url, direct } = await pooled("pool_mode = transaction");
  await refusal(startHost({ config: { storage: { url } } }));
  expect(await sql(direct, LOCKS)).toEqual([]);
  expect(await sql(url, "SHOW search_path")).toEqual(await sql(direct, "SHOW search_path"));
});

it("in session mode replicas share state and events, and one that is cut off loses its lock", async () => {
  const { url, direct } = await pooled("pool_mode = session");
  const wire = await wireTo(url);
  const apis: any[] = [];
  const plugins = [inline("keeper", (api) => void apis.push(api), {}, true)];
  const a = await gateway({ plugins, config: { storage: { url: wire.url } } });
  const b = await gateway({ plugins, config: { storage: { url } } });
  const others = () => Context.get(b.services, Replicas).others().length;
  await expect.poll(others).toBe(1);

  const notes = { namespace: "notes", maxEntries: 9 };
  await apis[0].runtime.state.openKeyedStore(notes).register("a", 1);
  expect(apis[1].runtime.state.openSyncKeyedStore(notes).lookup("a")).toBe(1);

  const [near, far] = [await connect(a), await connect(b)];
  await near.call("chat.send", { sessionKey: "main", message: "/help", idempotencyKey: "r1" });
  expect((await far.next(({ event }) => event === "chat")).payload).toMatchObject({ runId: "r1", state: "final" });

  wire.cut();
  await expect.poll(others, { timeout: 15_000 }).toBe(0);
  expect(await sql(direct, LOCKS)).toHaveLength(1);
});
