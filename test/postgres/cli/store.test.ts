import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, inject, it } from "vitest";
import { PASSWORD } from "../../../bench/hosts/postgres.mjs";
import { user } from "../../support/cli.js";
import { openStore } from "../stores.js";
import { newDatabase, sql } from "../support.js";

const counter = `export default (api) => {
  const counts = () => api.runtime.state.openSyncKeyedStore({ namespace: "counts", maxEntries: 10 });
  const next = () => (counts().register("n", (counts().lookup("n") ?? 0) + 1), counts().lookup("n"));
  api.registerCli(({ program }) => void program.command("count").action(() => console.log(next())), { commands: ["count"] });
  const lease = { namespace: "counts", key: "job", database: { scope: "shared" }, leaseMs: 60_000, waitMs: 0 };
  const hold = () => (console.error("holding at " + next()), new Promise(() => {}));
  api.registerService({ id: "holder", start: () => void (process.env.HOLD && api.runtime.state.withLease(lease, hold)) });
};`;

it("a command, the library and a gateway make synchronous calls, and a claim ends with its killed process", async () => {
  const url = await newDatabase();
  const config = { storage: { url }, gateway: { auth: { token: "a-token-for-the-store" } } };
  const { home, chela, start } = user({ counter: { source: counter } }, config);
  expect(await chela("count")).toMatchObject({ code: 0, stdout: "1\n" });

  // It has to end by itself, so the thread must not outlive the host.
  const application = `const { createHost } = await import(process.argv[1]);
    const register = (api) => console.log(api.runtime.state.openSyncKeyedStore({ namespace: "n", maxEntries: 1 }).registerIfAbsent("a", 1));
    await (await createHost({ plugins: [{ entry: { id: "own", register }, manifest: {} }] })).close();`;
  const library = join(inject("cli"), "../../presets/promise.js");
  const args = ["--input-type=module", "-e", application, library];
  expect((await promisify(execFile)(process.execPath, args, { env: { HOME: home } })).stdout).toBe("true\n");

  const gateway = start("gateway run --port 0", { HOLD: "1" });
  await gateway.sees(/holding at 2/);
  const [{ name }] = await sql(
    url,
    "SELECT convert_from(name, 'UTF8') AS name FROM chela.claims WHERE name LIKE '%job%'",
  );
  const other = await openStore(url);
  expect(await other.claim(name)).toBeUndefined();
  gateway.child.kill("SIGKILL");
  await expect.poll(() => other.claim(name)).toMatchObject({ name });
  await expect.poll(other.link.others).toEqual([]);
});

const pager = `{ id: "pager", meta: { label: "Pager" }, capabilities: { chatTypes: ["direct"] },
  config: { listAccountIds: () => ["default"], resolveAccount: () => ({}) },
  gateway: { startAccount: ({ abortSignal }) => new Promise((done) => (console.error("paging"), abortSignal.addEventListener("abort", done))) } }`;
const withPager = async (storage: object) => {
  const source = `export default (api) => api.registerChannel({ plugin: ${pager} });`;
  const config = { storage, channels: { pager: { line: "1" } }, gateway: { auth: { token: "a-token-for-the-store" } } };
  return user({ pager: { source, manifest: { channels: ["pager"] } } }, config);
};

it("an application that never closes its host still ends", async () => {
  const { home } = await withPager({ url: await newDatabase() });
  const application = `const host = await (await import(process.argv[1])).createHost(); console.log("up");`;
  const args = ["--input-type=module", "-e", application, join(inject("cli"), "../../presets/promise.js")];
  expect((await promisify(execFile)(process.execPath, args, { env: { HOME: home }, timeout: 50_000 })).stdout).toBe(
    "up\n",
  );
});

it("a replica that stands by says where the account runs", async () => {
  const { chela, start } = await withPager({ url: await newDatabase() });
  await start("gateway run --port 0").sees(/paging/);
  const [, port] = await start("gateway run --port 0").sees(/127\.0\.0\.1:(\d+)/);
  const status = async () => (await chela(`channels status --port ${port}`)).stdout;
  await expect.poll(status).toMatch(/pager +default +running .*on the replica [0-9a-f]{12}/);
});

it("a bad URL stops a gateway and fails doctor, with its password hidden, and spares a command that needs no store", async () => {
  const url = await newDatabase();
  const { chela, configure } = user();
  for (const [bad, code] of [
    [url.replace(PASSWORD, `${PASSWORD}#1`), "storage_url_invalid"],
    [url.replace(PASSWORD, `${PASSWORD}@1`), "storage_denied"],
  ]) {
    configure({ storage: { url: bad }, gateway: { auth: { token: "a-token-for-the-store" } } });
    const commands = ["gateway run --port 0", "doctor", "sessions list", "security audit", "plugins list"];
    const runs = await Promise.all(commands.map((command) => chela(command)));
    expect(runs.map((run) => [run.code === 0, (run.stdout + run.stderr).includes(code)])).toEqual([
      ...Array(3).fill([false, true]),
      ...Array(2).fill([true, false]),
    ]);
    expect(JSON.stringify(runs)).not.toContain(PASSWORD);
  }
});
