import { once } from "node:events";
import { createServer } from "node:net";
import { describe, expect, it } from "vitest";
import { user } from "../support/cli.js";
import { echoSource } from "../support/host.js";
import { type Script, scriptedModel } from "../support/model.js";

const source = `export default (api) => {
  api.registerTool(${echoSource("echo")});
  api.registerTool(${echoSource("risky")});
  api.on("before_tool_call", ({ toolName }) => toolName === "risky" ? { requireApproval: { title: "Sure?", description: "Risky" } } : undefined);
  api.registerCommand({ name: "ping", description: "Pings", handler: () => ({ text: "pong" }) });
};`;

const freePort = async (): Promise<number> => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as any;
  await once(server.close(), "close");
  return port;
};

const setUp = async (script: Script, withGateway: boolean) => {
  const model = await scriptedModel(script);
  const person = user(
    { lab: { source } },
    { ...model.config, gateway: { port: await freePort(), auth: { token: "the-token" } } },
  );
  if (withGateway) await person.start("gateway run").sees(/listening/i);
  return { ...person, model };
};

describe.each([
  ["in this process", false],
  ["on the gateway", true],
])("%s", (where, withGateway) => {
  it("agent prints the answer, or OpenClaw's JSON, or why there is none", async () => {
    const { chela } = await setUp(["\u001b[2Jhello", "again", { status: 400 }], withGateway);
    expect(await chela("agent -m hi")).toMatchObject({
      code: 0,
      stdout: "hello\n",
      stderr: expect.stringContaining(where),
    });
    const { json } = await chela("agent --message-file - --json", { input: "\ufeffmore" });
    expect(json).toMatchObject({
      status: "ok",
      result: { payloads: [{ text: "again" }], meta: { agentMeta: { model: "m1" } } },
    });
    expect(await chela("agent -m /compact")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("sessions.compact"),
    });
    const failed = await chela("agent -m hi");
    expect([failed.code, failed.stderr.match(/Scripted/g)?.length]).toEqual([1, 1]);
    expect(failed.stderr).toContain("[model_request_refused]");
  });

  it.each(["agent -m hi", "chat"])("Ctrl-C aborts the turn of %s", async (command) => {
    const { start, model } = await setUp([{ text: "so", hold: new Promise(() => {}) }], withGateway);
    const { child, ended } = start(command);
    child.stdin.write("hi\n");
    await model.request(1);
    child.kill("SIGINT");
    expect((await ended).code).toBe(130);
    await model.heads[0]?.closed;
  });

  it("chat takes piped lines in order, shows tools, and denies what needs approval", async () => {
    const toolCalls = ["echo", "risky"].map((name) => ({ name, arguments: {} }));
    const { chela } = await setUp([{ toolCalls }, { text: ["one\u001b", "[2J\u009b"] }, "two"], withGateway);
    const { code, stdout, stderr } = await chela("chat", { input: "first\r\n\r\n/ping\nyes" });
    expect(stdout).toMatch(/^one(\[2J)?\npong\ntwo\n$/);
    expect(stderr).toMatch(/\[echo\] -> echo.*denied.*Sure\?.*\[risky\] failed/s);
    expect(code).toBe(0);
  });
});

it("does not pass over a gateway that was named, and wants a message", async () => {
  const { chela } = await setUp([], false);
  expect((await chela(`agent -m hi --port ${await freePort()}`)).stderr).toContain("gateway_unreachable");
  expect(await chela("agent")).toMatchObject({ code: 1, stderr: expect.stringContaining("no message") });
});

it("tells the end of a subagent that a killed gateway had begun", async () => {
  const model = await scriptedModel([{ text: "so", hold: new Promise(() => {}) }]);
  const spawner = `export default (api) => {
    api.on("gateway_start", () => api.runtime.subagent.run({ sessionKey: "child", message: "hi", idempotencyKey: "once" }));
    api.on("subagent_ended", ({ runId, outcome }) => console.error("ended " + runId + " " + outcome));
  };`;
  const { start } = user({ lab: { source: spawner } }, model.config);
  const first = start("gateway run --port 0 --token the-token");
  await model.request(1);
  first.child.kill("SIGKILL");
  await first.ended;
  expect((await start("gateway run --port 0 --token the-token").sees(/ended (.*)\n/))[1]).toBe("once error");
});
