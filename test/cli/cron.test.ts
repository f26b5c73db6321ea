import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { scriptedModel } from "../support/model.js";

const operator = async (script: any) => {
  const model = await scriptedModel(script);
  const { start, chela } = user({}, { ...model.config, gateway: { auth: { token: "a-token-for-the-cron-tests" } } });
  const serve = async () => {
    const gateway = start("gateway run --port 0");
    const [, port] = await gateway.sees(/127\.0\.0\.1:(\d+)/);
    return { ...gateway, cron: (...args: string[]) => chela(["cron", ...args, "--port", port]) };
  };
  return { model, serve };
};

it("an operator adds, edits, runs and removes a job", async () => {
  const { cron } = await (await operator(["All is well."])).serve();
  const { id } = (await cron("add", "0 9 1 1 *", "Report.", "--name", "yearly", "--tz", "Asia/Tokyo")).json;
  expect((await cron("edit", id, "--cron", "0 8 1 1 *", "--disable")).json).toMatchObject({
    enabled: false,
    schedule: { expr: "0 8 1 1 *", tz: "Asia/Tokyo" },
  });
  expect((await cron("list", "--all")).stdout).toMatch(/yearly +cron 0 8 1 1 \* \(Asia\/Tokyo\) .* disabled +isolated/);
  expect(await cron("run", id, "--wait")).toMatchObject({ code: 0, json: { run: { summary: "All is well." } } });
  expect((await cron("rm", id)).json).toEqual({ ok: true, removed: true });
  expect(await cron("add", "--name", "x", "--every", "soon", "--message", "x")).toMatchObject({
    stderr: expect.stringContaining("--every is not a duration"),
  });
});

it("after kill -9 during a run, the run is recorded as interrupted, and is not repeated", async () => {
  const { model, serve } = await operator(() => ({ text: "Half", hold: new Promise(() => {}) }));
  const first = await serve();
  const { id } = (await first.cron("add", "--name", "once", "--at", "0s", "--message", "Go.")).json;
  await model.request(1);
  first.child.kill("SIGKILL");
  await first.ended;
  const { cron } = await serve();
  await expect
    .poll(async () => (await cron("runs", id)).json.entries, { timeout: 50_000 })
    .toMatchObject([{ status: "error", errorCode: "turn_interrupted" }]);
  const job = (await cron("show", id, "--json")).json;
  expect(job).toMatchObject({ enabled: false, status: "disabled" });
  expect(job.state).not.toHaveProperty("runningAtMs");
  expect(model.requests).toHaveLength(1);
});
