import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { echoSource, writePlugin } from "../support/host.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { install } from "./corpus/install.js";
import { isolated, PATH, requireSandbox } from "./corpus/sandbox.js";

/** Both clients need Node 24. */
let node = process.execPath;

beforeAll(async () => {
  await requireSandbox();
  if (Number.parseInt(process.versions.node, 10) >= 24) return;
  node = join(await install({ name: `node-linux-${process.arch}`, version: "24.16.0" }), "bin", "node");
});

const LAB = `export default (api) => {
  api.on("before_agent_reply", ({ cleanedBody }) => ({ handled: true, reply: { text: "You said " + cleanedBody } }));
  api.registerTool(${echoSource("echo")});
  api.registerGatewayMethod("lab.echo", ({ params, respond, context }) => {
    context.broadcast("plugin.lab.called", params);
    respond(true, params);
  }, { scope: "operator.write" });
  api.registerGatewayMethod("lab.full", ({ respond }) => respond(false, undefined, { code: "LAB_FULL", message: "no room" }));
};`;

const visit = async (name: string, version: string, calls: unknown[]) => {
  const path = await install({ name, version });
  const home = scratch();
  const entries = { lab: { hooks: { allowConversationAccess: true } } };
  const plugins = { entries, load: { paths: [writePlugin(home, "lab", { source: LAB })] } };
  writeFiles(home, { ".chela/chela.json5": { plugins } });
  const plan = JSON.stringify({ by: name, path, calls, token: "the-gateway-token" });
  const command = [node, join(import.meta.dirname, "clients/visit.mjs"), plan];
  return JSON.parse(await isolated(command, { cwd: home, env: { PATH, HOME: home, TMPDIR: home } }));
};

// One version is 700 MB. OPENCLAW_VERSION chooses another.
it("serves OpenClaw's own gateway call", async () => {
  const [health, echo, tool, own, stranger, turn] = await visit(
    "openclaw",
    process.env.OPENCLAW_VERSION ?? "2026.9.6",
    [
      ["health"],
      ["lab.echo", "--params", '{"n":1}'],
      ["tools.invoke", "--params", '{"name":"echo","args":{"a":1}}'],
      ["lab.full"],
      ["health", "--token", "wrong"],
      ["agent", "--expect-final", "--params", '{"message":"hi","idempotencyKey":"run"}'],
    ],
  );
  expect(health).toMatchObject({ code: 0, json: { ok: true, plugins: { loaded: ["lab"] } } });
  expect(echo).toEqual({ code: 0, json: { n: 1 } });
  expect(tool).toMatchObject({ code: 0, json: { ok: true, output: { details: { a: 1 } } } });
  expect(own).toMatchObject({ code: 1, json: { error: { code: "LAB_FULL", message: "no room" } } });
  expect(stranger).toMatchObject({ code: 1, json: { ok: false } });
  expect(turn).toMatchObject({ code: 0, json: { status: "ok", result: { payloads: [{ text: "You said hi" }] } } });
});

it("serves openclaw-node, with its signed device, until shutdown", async () => {
  const seen = await visit("openclaw-node", "0.14.0", [
    ["lab.echo", { n: 1 }],
    ["tools.invoke", { name: "echo", args: { a: 1 } }],
    ["lab.full", {}],
  ]);
  expect(seen).toMatchObject({
    hello: { protocol: 4, auth: { scopes: ["operator.read", "operator.write"] } },
    health: { ok: true },
    answers: [
      { payload: { n: 1 } },
      { payload: { output: { details: { a: 1 } } } },
      { rejected: expect.stringContaining("missing scope: operator.admin") },
    ],
    chunks: [{ type: "agent_start" }, { type: "text", text: "You said one" }, { type: "agent_end" }, { type: "done" }],
    reply: "You said two",
    events: expect.arrayContaining(["plugin.lab.called", "shutdown"]),
    exitCode: 0,
  });
});
