import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { config, leasesIn, PATH } from "../workers/example.js";

it("chela workers creates, lists, runs commands and destroys, each in a process of its own", async () => {
  const { home, chela, start } = user({}, config);
  const folders = leasesIn(join(home, ".chela"));
  const env = { PATH, TMPDIR: scratch() };
  const id = (await chela("workers create local --key k", { env })).stdout.trim();
  expect((await chela("workers list --json")).json).toMatchObject({ environments: [{ id, status: "available" }] });

  const run = await chela(["workers", "exec", id, "--", "sh", "-c", "cat; echo $0 >&2; exit 7", "--json"], {
    env,
    input: "in",
  });
  expect(run).toMatchObject({ code: 7, stdout: "in", stderr: expect.stringContaining("--json\n") });
  const captured = await chela(`workers exec ${id} --json -- echo hi`, { env });
  expect(captured.json).toMatchObject({ exitCode: 0, stdout: "hi\n" });

  const waiting = start(["workers", "exec", id, "--", "sh", "-c", "echo up; cat"], env);
  await waiting.sees(/up/, "stdout");
  waiting.child.kill("SIGTERM");
  expect([(await waiting.ended).code, readdirSync(env.TMPDIR)]).toEqual([143, []]);

  expect((await chela(`workers destroy ${id} --json`, { env })).json.worker.state).toBe("destroyed");
  expect(folders()).toEqual([]);
  expect(await chela(`workers exec ${id} -- true`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("[worker_not_ready]"),
  });
});

it("a command that is killed after its provider allocates leaves a request that two repeats at once adopt", async () => {
  const machines = scratch();
  const source = `import { readdirSync, appendFileSync } from "node:fs";
export default (api) => api.registerWorkerProvider({
  id: "files",
  async provision({ machines }, operationId) {
    const isFirst = readdirSync(machines).length === 0;
    appendFileSync(machines + "/" + operationId, "x");
    if (isFirst) process.kill(process.pid, "SIGKILL");
    await new Promise((resolve) => setTimeout(resolve, 300));
    return { leaseId: operationId, node: { deviceId: "d" } };
  },
  inspect: async () => ({ status: "active" }),
  destroy: async () => {},
});`;
  const { chela } = user(
    { files: { source, manifest: { contracts: { workerProviders: ["files"] } } } },
    { cloudWorkers: { profiles: { dev: { provider: "files", settings: { machines } } } } },
  );
  const create = () => chela("workers create dev --key k --json");
  expect((await create()).code).toBeNull();
  const repeats = await Promise.all([create(), create()]);
  const [leaseId = "", ...others] = readdirSync(machines);
  expect(repeats.map(({ json }) => json.worker)).toMatchObject(Array(2).fill({ state: "ready", leaseId }));
  expect([others, readFileSync(join(machines, leaseId), "utf8")]).toEqual([[], "xx"]);
});
