import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PASSWORD } from "../../../bench/hosts/postgres.mjs";
import { trace, traced, user } from "../../support/cli.js";
import { scriptedModel } from "../../support/model.js";
import { newDatabase } from "../support.js";

const SAMPLE = join(import.meta.dirname, "../../storage/samples/export-1.jsonl");

const counter = traced(
  "counter",
  `const store = api.runtime.state.openKeyedStore({ namespace: "counts", maxEntries: 10 });
   api.registerGatewayMethod("counter.next", async () => {
     await store.update("n", (n = 0) => n + 1);
     return { n: await store.lookup("n") };
   });`,
);

it("a gateway on PostgreSQL serves the sessions, cron job and plugin state that were made on SQLite", async () => {
  const model = await scriptedModel(["Noted.", "It was teal.", "All is well."]);
  const config = { ...model.config, gateway: { auth: { token: "a-token-for-the-move" } } };
  const { home, configure, start, chela } = user({ counter: { source: counter } }, config);
  const serve = async () => {
    const gateway = start("gateway run --port 0");
    const [, port] = await gateway.sees(/127\.0\.0\.1:(\d+)/);
    const stop = () => gateway.child.kill() && gateway.ended;
    return { stop, call: async (words: string) => (await chela(`${words} --json --port ${port}`)).json };
  };

  const before = await serve();
  await before.call("agent -m Remember:teal");
  const job = await before.call("cron add --name daily --every 24h --message Report.");
  expect(await before.call("gateway call counter.next")).toEqual({ n: 1 });
  const exported = await chela("storage export store.jsonl --json");
  expect(exported.json).toMatchObject({ ok: true, file: join(home, "store.jsonl"), sha256: expect.any(String) });
  expect(statSync(exported.json.file).mode & 0o777).toBe(0o600);
  expect((await chela("storage import store.jsonl --replace --json")).json.error.code).toBe("import_store_in_use");
  await before.stop();

  configure({ ...config, storage: { url: await newDatabase() } });
  const imported = await chela("storage import - --json", { input: readFileSync(exported.json.file, "utf8") });
  expect(imported.json).toMatchObject({ ok: true, records: exported.json.records, sha256: exported.json.sha256 });
  expect(imported.stdout).not.toContain(PASSWORD);
  expect([...trace(exported, "imported"), ...trace(imported, "imported")]).toEqual([]);

  const after = await serve();
  expect(await after.call("gateway call counter.next")).toEqual({ n: 2 });
  await after.call("agent -m Which?");
  expect(JSON.stringify(model.requests[1].messages)).toMatch(/Remember:teal.*Noted\..*Which\?/);
  expect(await after.call(`cron run ${job.id} --wait`)).toMatchObject({ run: { summary: "All is well." } });
  expect((await chela("storage import store.jsonl --replace --json")).json.error.code).toBe("import_store_in_use");
  expect((await chela("storage export")).stdout).toContain("It was teal.");
});

it("says what it refuses, and leaves every file as it was", async () => {
  const { home, chela, start, configure } = user();
  const codeOf = async (words: string) => (await chela(`storage ${words} --json`)).json.error.code;
  expect(await codeOf("export out.jsonl")).toBe("export_no_store");
  expect(await codeOf("import missing.jsonl")).toBe("import_unreadable");
  expect(readdirSync(home)).toEqual([]);

  writeFileSync(join(home, "half.jsonl"), readFileSync(SAMPLE).subarray(0, 200));
  expect(await chela("storage import half.jsonl")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/half\.jsonl:3: Nothing was imported: the export is cut short.*\[import_cut_short\]/),
  });
  expect((await chela(["storage", "import", SAMPLE])).stdout).toMatch(/^Imported 6 records into /);
  expect(await codeOf("export half.jsonl")).toBe("export_file_exists");
  expect(await codeOf("export .chela/chela.sqlite --force")).toBe("request_invalid");
  expect(await codeOf("export -")).toBe("request_invalid");
  expect((await chela("storage export half.jsonl --force")).stdout).toMatch(/^Exported 5 records .*\n.*credentials/);

  const unread = start("storage export -");
  unread.child.stdout.destroy();
  expect(await unread.ended).toMatchObject({ code: 1, stderr: expect.stringContaining("[export_failed]") });

  // The store in the state folder must not stand in for a database that the config fails to name.
  configure({ storage: { url: "${CHELA_DATABASE_URL}" } });
  expect((await chela("storage export out.jsonl")).stderr).toContain("CHELA_DATABASE_URL");
  expect(existsSync(join(home, "out.jsonl"))).toBe(false);
});
