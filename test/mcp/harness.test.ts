import { expect, it } from "vitest";
import { refusal, writePlugin } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { scratch } from "../support/scratch.js";
import { bearer, resolver, said } from "./host.js";
import { defaultTools, startMcpServer } from "./servers.js";

const source = `
import { materializeRequesterScopedMcpToolsForHarnessRun as materialize } from "openclaw/plugin-sdk/agent-harness-runtime";
export default (api) => {
  api.registerTool({ name: "harness", parameters: { type: "object" }, execute: () => ({ content: [], details: { materialize } }) });
  api.on("before_tool_call", ({ params }) => ({ block: params.text === "forbidden", blockReason: "No." }));
};`;

const setUp = async (more = {}) => {
  const [echo, whoami] = defaultTools;
  const [mail, docs] = await Promise.all([
    startMcpServer({ transport: "sse", tools: [echo, whoami] }),
    startMcpServer(),
  ]);
  const resolve = ({ requesterSenderId: id }) => (id === "eve" ? null : bearer(mail.url, `secret-of-${id}`));
  const host = await hostWith({
    config: { ...more, mcp: { servers: { docs: { url: docs.url }, mail: {} } } },
    plugins: [resolver(resolve), writePlugin(scratch(), "harness", { source })],
  });
  const { materialize } = (await host.tools.invoke("harness")).details;
  const runOf = (requesterSenderId: string | null, params = {}) =>
    materialize({ sessionId: "s1", requesterSenderId, ...params });
  return { mail, docs, materialize, runOf };
};

const specs = (tools) => tools.map(({ execute: _, ...spec }) => spec);
const names = (tools) => tools.map(({ name }) => name);
const call = (tools, name: string, args = {}) => tools.find((tool) => tool.name === name).execute("call-1", args);

it("gives nothing before the session's first successful resolve, and never a static server", async () => {
  const { docs, runOf } = await setUp();
  expect([await runOf(null), await runOf("eve")]).toEqual([undefined, undefined]);
  expect(names((await runOf("ann")).tools)).toEqual(["mail__echo", "mail__whoami"]);
  expect(await runOf("eve", { sessionId: "s2" })).toBeUndefined();
  expect(docs.requests).toEqual([]);
});

it("keeps the specs fixed for every later sender, whatever the server or a harness does to them", async () => {
  const { mail, runOf } = await setUp();
  const first = await runOf("ann");
  const fixed = structuredClone(specs(first.advertisedTools));
  first.advertisedTools[0].parameters.properties.text.type = "number";
  await mail.setTools([{ name: "other" }]);
  for (const id of ["bob", "eve", null]) {
    const { tools, advertisedTools } = await runOf(id);
    expect([specs(tools), specs(advertisedTools)]).toEqual([fixed, fixed]);
  }
  expect(names((await runOf("bob", { sessionId: "s2" })).tools)).toEqual(["mail__other"]);
});

it("calls with the run's own credentials, and tells anyone else that they are not connected", async () => {
  const { mail, runOf } = await setUp();
  const [ann, bob, eve, nobody] = [await runOf("ann"), await runOf("bob"), await runOf("eve"), await runOf(null)];
  expect(said(await call(ann.tools, "mail__whoami"))).toContain("secret-of-ann");
  expect(said(await call(bob.tools, "mail__whoami"))).toContain("secret-of-bob");
  await ann.dispose();
  for (const tools of [eve.tools, nobody.tools, bob.advertisedTools, ann.tools]) {
    const result = await call(tools, "mail__whoami");
    expect(result.isError).toBe(true);
    expect(said(result)).toContain("is not connected for this requester");
  }
  expect(mail.received("tools/call")).toHaveLength(2);
});

it("passes the policy and the hooks, and keeps to the run's own lists", async () => {
  const { mail, runOf } = await setUp({ tools: { deny: ["mail__whoami"] } });
  const { tools } = await runOf("ann");
  expect(names(tools)).toEqual(["mail__echo"]);
  expect(await call(tools, "mail__echo", { text: "forbidden" })).toMatchObject({
    isError: true,
    content: [{ text: "No." }],
  });
  expect(mail.received("tools/call")).toEqual([]);
  expect((await runOf("ann", { toolsAllow: ["other"] })).tools).toEqual([]);
  expect((await runOf("ann", { reservedToolNames: new Set(["MAIL__echo"]) })).tools).toEqual([]);
});

it("refuses a run with no session", async () => {
  const { materialize } = await setUp();
  expect(await refusal(materialize({ requesterSenderId: "ann" }))).toMatchObject({ code: "request_invalid" });
});
