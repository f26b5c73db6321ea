import { readdirSync } from "node:fs";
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
