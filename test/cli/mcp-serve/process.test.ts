import { describe, expect, it } from "vitest";
import { MAX_LINE_BYTES } from "../../../src/adapters/mcp/server/limits.js";
import { user } from "../../support/cli.js";
import { codeOf, INITIALIZE, lab, logs, textOf, transports } from "./support.js";

const call = (id: number, name: string, args = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } });
const hello = JSON.stringify(INITIALIZE);

/** It throws unless every line is JSON. */
const messagesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const resultOf = (run, id: number) => messagesOf(run).find((message) => message.id === id && !message.method).result;

describe("over standard input", () => {
  it("writes only the protocol, answers bad lines, and finishes its calls when the input ends", async () => {
    const lines = [`\ufeff${hello}\r`, "", "not json", '{"id":7,"method":3}', "x".repeat(MAX_LINE_BYTES + 1)];
    const input = [...lines, call(1, "noisy"), call(2, "slow", { ms: 200 })].join("\n");
    const run = await user({ lab }).chela("mcp serve", { input });
    expect(run.code).toBe(0);
    expect(messagesOf(run).flatMap(({ id, error }) => (error ? [[id, error.code]] : []))).toEqual([
      [undefined, -32700],
      [7, -32600],
      [undefined, -32600],
    ]);
    expect([1, 2].map((id) => textOf(resultOf(run, id)))).toEqual(["quiet", "late"]);
    expect(run.stderr).toMatch(/noise one.*noise two/s);
  });

  it("gives up an approval that nobody is left to answer", async () => {
    const { child, sees, ended } = user({ lab }).start("mcp serve");
    const asking = { ...INITIALIZE, params: { ...INITIALIZE.params, capabilities: { elicitation: {} } } };
    child.stdin.write(`${JSON.stringify(asking)}\n${call(1, "deploy")}\n`);
    await sees(/elicitation\/create/, "stdout");
    child.stdin.end();
    const run = await ended;
    expect(codeOf(resultOf(run, 1))).toBe("mcp_approval_unanswered");
    expect(run.stderr).toContain("resolved cancelled");
  });

  it("aborts and answers a call that outlasts the drain after a signal", async () => {
    const { child, sees, ended } = user({ lab }, { gateway: { drainTimeoutMs: 100 } }).start("mcp serve");
    child.stdin.write(`${hello}\n${call(1, "hangs")}\n`);
    await sees(/ran hangs/);
    child.kill("SIGTERM");
    const run = await ended;
    expect([run.code, codeOf(resultOf(run, 1))]).toEqual([0, "host_closed"]);
    expect(run.stderr).toContain("aborted hangs");
  });
});

it("lets a call over HTTP finish after a signal, and does not wait for a cancelled one", async () => {
  const server = await transports.http(user({ lab }, { gateway: { drainTimeoutMs: 600_000 } }));
  const client = await server.client();
  const cancel = new AbortController();
  client.callTool({ name: "hangs" }, undefined, { signal: cancel.signal }).catch(() => {});
  await logs(server, "ran hangs");
  cancel.abort();
  await logs(server, "aborted hangs");
  const slow = client.callTool({ name: "slow", arguments: { ms: 500 } });
  await logs(server, "ran slow");
  server.child.kill("SIGTERM");
  expect(textOf(await slow)).toBe("late");
  expect((await server.ended).code).toBe(0);
});

it("runs plugins' services, and leaves cron and the gateway's hooks to a gateway", async () => {
  const source = `export default (api) => {
    api.registerService({ id: "s", start: () => console.error("saw start"), stop: () => console.error("saw stop") });
    for (const hook of ["gateway_start", "gateway_stop", "cron_reconciled"]) api.on(hook, () => console.error("saw " + hook));
  };`;
  const person = user({ lab, watcher: { source } });
  const seen = ({ stderr }) => stderr.match(/(?<=saw )\w+/g);
  const input = `${hello}\n${call(1, "slow", { ms: 300 })}\n`;
  expect(seen(await person.chela("mcp serve", { input }))).toEqual(["start", "stop"]);

  const gateway = person.start("gateway run --port 0 --auth none");
  await Promise.all([gateway.sees(/saw cron_reconciled/), gateway.sees(/saw gateway_start/)]);
});

it.each([
  ["--port 1", /Add --http/],
  ["--http --port 0", /gateway_auth_missing/],
  ["--http --port 0 --bind lan --auth none", /with auth off/],
  ["--agent one --session-key agent:other:main", /Correct --agent/],
  ["--plugin-config [1]", /needs a JSON object/],
  ["--plugin-config {}", /which plugin it is for.*lab/s],
  ["--plugin-config lob={}", /"lob", which is no plugin's id/],
  ["--plugin npm:a@^1", /Ranges are not accepted/],
])("does not start with %s", async (flags, why) => {
  const run = await user({ lab }).chela(`mcp serve ${flags}`);
  expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(why) });
});

it("warns when it has no plugin and no server to take tools from", async () => {
  const users = [user(), user({ lab }), user({}, { mcp: { servers: { idle: { command: process.execPath } } } })];
  const runs = await Promise.all(users.map(({ chela }) => chela("mcp serve", { input: "" })));
  expect(runs.map(({ stderr }) => stderr.includes("no tools to serve"))).toEqual([true, false, false]);
});
