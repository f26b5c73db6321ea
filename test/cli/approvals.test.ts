import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { echoSource } from "../support/host.js";

const TOKEN = "the-gateway-token";
const env = { CHELA_GATEWAY_TOKEN: TOKEN };

const source = `export default (api) => {
  api.registerTool(${echoSource("deploy")});
  api.on("before_tool_call", () => ({ requireApproval: { title: "Deploy", description: "To \\u001b[2Jproduction." } }));
};`;

const serve = async () => {
  const someone = user({ lab: { source } });
  const gateway = someone.start("gateway run --port 0", env);
  const [, url, port] = await gateway.sees(/Listening on (http:\/\/127\.0\.0\.1:(\d+))/);
  const headers = { authorization: `Bearer ${TOKEN}` };
  return {
    gateway,
    status: async () =>
      (await fetch(`${url}/tools/invoke`, { method: "POST", headers, body: '{"tool":"deploy"}' })).status,
    approvals: (words: string) => someone.chela(`approvals ${words} --port ${port}`, { env }),
    watch: async (flags = "") => {
      const watcher = someone.start(`approvals watch --port ${port} ${flags}`, env);
      await watcher.sees(/Watching/);
      return watcher;
    },
  };
};

it("makes calls wait while it watches, and lists and resolves them", async () => {
  const { status, approvals, watch } = await serve();
  expect(await status()).toBe(403);
  const watcher = await watch();
  const call = status();
  const [, id = ""] = await watcher.sees(/chela approvals resolve (\S+) /, "stdout");
  expect((await approvals("list")).stdout).toContain("| To \\u{1B}[2Jproduction.");
  expect((await approvals("list --json")).json.approvals).toMatchObject([{ id, request: { toolName: "deploy" } }]);

  expect((await approvals(`resolve ${id.slice(0, 15)} allow-once`)).code).toBe(0);
  expect(await call).toBe(200);
  await watcher.sees(/allow-once, by chela/, "stdout");
  expect(await approvals(`resolve ${id} deny`)).toMatchObject({ code: 1, stderr: expect.stringContaining("already") });
});

it("shows a late watcher what waits, as JSON lines, and fails when the gateway goes", async () => {
  const { gateway, status, approvals, watch } = await serve();
  const first = await watch();
  const call = status();
  const [id] = await first.sees(/plugin:[\w-]{36}/, "stdout");
  const late = await watch("--json");
  await approvals(`resolve ${id} deny`);
  expect(await call).toBe(403);
  await late.sees(/resolved/, "stdout");
  gateway.child.kill("SIGTERM");
  const { code, stdout } = await late.ended;
  const lines = stdout.trim().split("\n");
  expect([code, ...lines.map((line) => JSON.parse(line))]).toMatchObject([
    1,
    { event: "plugin.approval.requested", payload: { id } },
    { event: "plugin.approval.resolved", payload: { id, decision: "deny" } },
    { ok: false },
  ]);
});
