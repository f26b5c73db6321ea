import { describe, expect, it, onTestFinished, vi } from "vitest";
import { StandingClock } from "../../src/adapters/testing/clock.js";
import { getIn } from "../../src/domain/data.js";
import { differences, shownChanges, snapshot } from "../../src/domain/trace/changes.js";
import { echoTool, inline, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { fc } from "../support/property.js";

const imported = vi.hoisted(() => new Set<string>());
vi.mock("../../src/layers/hooks/trace.js", (original) => imported.add("hooks") && original());
vi.mock("../../src/layers/tools/call-trace.js", (original) => imported.add("tools") && original());

const plugin = (id, register) => inline(id, register, {}, true);
const policy = (id, evaluate) =>
  plugin(id, (api) => api.registerTrustedToolPolicy({ id: "rule", description: "A rule", evaluate }));
const hook = (id, handler, options?) => plugin(id, (api) => api.on("before_tool_call", handler, options));
const middleware = (id, handler) => plugin(id, (api) => api.registerAgentToolResultMiddleware(handler));
const observer = (id, handler = () => {}) => plugin(id, (api) => api.on("after_tool_call", handler));
const hostOf = (plugins, tool = {}, options = {}) => hostWith({ plugins, tools: [echoTool("t", tool)], ...options });
const explain = async (plugins, args = {}, tool = {}, options = {}) =>
  (await hostOf(plugins, tool, options)).tools.explain("t", args);
const verdicts = ({ trace }) => trace.map((step) => `${step.pluginId ?? step.name} ${step.verdict}`);
const stepBy = ({ trace }, id) => trace.find((step) => step.pluginId === id);
const text = (value) => [{ type: "text", text: value }];
const fails = (message) => () => {
  throw new Error(message);
};

// It comes first, before another test has imported the trace.
it("a plain call imports nothing of the trace, reads no clock for it, and copies no data for it", async () => {
  const toJSON = vi.fn(() => "probe");
  const probe = Object.create({ toJSON });
  const host = await hostOf(
    [policy("a", () => {}), hook("b", () => ({ params: { probe } })), middleware("c", () => {})],
    {
      execute: () => "done",
    },
  );
  await host.tools.invoke("t", {});
  const clocks = (["unsafeCurrentTimeNanos", "unsafeCurrentTimeMillis"] as const).map((name) =>
    vi.spyOn(StandingClock.prototype, name),
  );
  onTestFinished(() => void vi.restoreAllMocks());
  const costs = () => [imported.size, clocks.flatMap(({ mock }) => mock.calls).length, toJSON.mock.calls.length];
  await host.tools.invoke("t", {});
  expect(costs()).toEqual([0, 0, 0]);
  await host.tools.explain("t", {});
  expect(costs()).not.toContain(0);
});

describe("a trace", () => {
  it("has each step in order, with its verdict, changes and time", async () => {
    const slow = (ms, answer?) => () => host.clock.advance(ms).then(() => answer);
    const host = await hostOf(
      [
        observer("log", () => new Promise(() => {})),
        middleware("trim", ({ result }) => void result.content.splice(0, 1, ...text("short"))),
        hook("asker", () => ({ requireApproval: { title: "Sure?", description: "It costs." } })),
        hook("cap", slow(5, { params: { limit: 50 } }), { priority: 10 }),
        hook("elsewhere", fails("never"), { matcher: ["other"], priority: 5 }),
        policy("tenant", ({ params }) => ({ params: { ...params, tenant: "acme" } })),
      ],
      { execute: slow(30, { content: text("long") }), prepareArguments: ({ max }) => ({ limit: max }) },
      { approver: slow(100, "allow-once"), config: { gateway: { drainTimeoutMs: 1 } } },
    );
    const at = (startMs, durationMs = 0) => ({ startMs, durationMs });
    const asHook = { stage: "hook", name: "before_tool_call" };
    expect(await host.tools.explain("t", { max: 500 })).toEqual({
      ok: true,
      result: { content: text("short") },
      trace: [
        {
          stage: "check",
          name: "arguments",
          verdict: "changed",
          changes: [
            { path: "params.max", before: 500 },
            { path: "params.limit", after: 500 },
          ],
          ...at(0),
        },
        {
          stage: "policy",
          name: "policy rule",
          pluginId: "tenant",
          verdict: "changed",
          changes: [{ path: "params.tenant", after: "acme" }],
          ...at(0),
        },
        {
          ...asHook,
          pluginId: "cap",
          priority: 10,
          verdict: "changed",
          changes: [{ path: "params.limit", before: 500, after: 50 }],
          ...at(0, 5),
        },
        { ...asHook, pluginId: "elsewhere", priority: 5, verdict: "unmatched" },
        { ...asHook, pluginId: "asker", priority: 0, verdict: "asked", reason: "Sure?", ...at(5) },
        { stage: "approval", name: "approval", pluginId: "asker", verdict: "allowed", ...at(5, 100) },
        { stage: "tool", name: "t", verdict: "ok", params: { limit: 50, tenant: "acme" }, ...at(105, 30) },
        {
          stage: "middleware",
          name: "result middleware",
          pluginId: "trim",
          verdict: "changed",
          changes: [{ path: "result.content[0].text", before: "long", after: "short" }],
          ...at(135),
        },
        { stage: "observer", name: "after_tool_call", pluginId: "log", priority: 0, verdict: "notified" },
      ],
    });
  });

  it.each([
    ["blocked", () => ({ allow: false, reason: "Not today." }), "Not today."],
    ["threw", fails("Oops"), "Oops"],
    ["timed-out", () => new Promise(() => {}), "did not answer in 15000 ms"],
  ])("shows a policy that %s, and all that was skipped", async (verdict, evaluate, reason) => {
    const host = await hostOf([
      policy("a", evaluate),
      policy("b", () => {}),
      hook("c", () => {}),
      middleware("d", () => {}),
      observer("e"),
    ]);
    const [told] = await Promise.all([host.tools.explain("t"), host.clock.advance(15_000)]);
    expect(told).toMatchObject({ ok: false, error: { code: "tool_blocked", pluginId: "a" } });
    expect(verdicts(told)).toEqual(["arguments ok", `a ${verdict}`, ...[..."bctde"].map((id) => `${id} skipped`)]);
    expect(stepBy(told, "a").reason).toContain(reason);
  });

  const asks = () => ({ requireApproval: { title: "Sure?", description: "It costs." } });
  const wantsN = { type: "object", required: ["n"] };
  it.each([
    ["bad arguments", [], { parameters: wantsN }, ["arguments refused", "t skipped", "log skipped"]],
    ["nobody to approve", [hook("a", asks)], {}, ["arguments ok", "a asked", "a blocked", "t skipped", "log skipped"]],
    [
      "a tool that throws",
      [middleware("a", () => {})],
      { execute: fails("Oops") },
      ["arguments ok", "t threw", "a skipped", "log notified"],
    ],
    ["a bad result", [], { outputSchema: wantsN }, ["arguments ok", "t ok", "result failed", "log notified"]],
    [
      "middleware that throws",
      [middleware("a", fails("Oops"))],
      {},
      ["arguments ok", "t ok", "a threw", "log notified"],
    ],
  ])("accounts for %s", async (_name, plugins, tool, expected) =>
    expect(verdicts(await explain([...plugins, observer("log")], {}, tool))).toEqual(expected),
  );

  it("names a required plugin that is broken", async () => {
    const guard = inline("guard", fails("Oops"), {
      activation: { onStartup: false },
      contracts: { trustedToolPolicies: ["rule"] },
    });
    const told = await explain([observer("log"), guard]);
    expect(told.trace).toMatchObject([
      { stage: "check", pluginId: "guard", verdict: "blocked", fix: expect.stringContaining("Mend it") },
    ]);
  });

  it("says when a later hook's params replace an earlier one's, which a policy's never do", async () => {
    const adds =
      (key) =>
      ({ params }) => ({ params: { ...params, [key]: 1 } });
    const told = await explain([
      policy("p", adds("p")),
      policy("q", adds("q")),
      hook("a", adds("a")),
      hook("b", adds("b")),
    ]);
    expect(told.result.details).toEqual({ p: 1, q: 1, b: 1 });
    expect(stepBy(told, "b").changes).toEqual([
      { path: "params.a", before: 1 },
      { path: "params.b", after: 1 },
    ]);
    expect(told.trace.flatMap(({ notes = [] }) => notes)).toEqual([
      'Its params were replaced by those of "b".',
      `Its params replace those of "a": only the last hook's count.`,
    ]);
  });

  it.each([
    ["in place", [hook("x", ({ params }) => void params.n++)], { after: 2 }],
    ["in place", [policy("x", ({ params }) => void params.n++)], { after: 2 }],
    ["cannot take a key away", [hook("x", ({ params }) => delete params.n && { params })], {}],
    ["settles the params", [hook("a", asks), hook("x", () => ({ params: { n: 2 } }))], { after: 2 }],
  ])("shows a change that had no effect: %s", async (why, plugins, tried) => {
    const told = await explain(plugins, { n: 1 }, {}, { approver: () => "allow-once" });
    expect(told.result.details).toEqual({ n: 1 });
    expect(stepBy(told, "x")).toMatchObject({
      verdict: "no-decision",
      ignored: [{ path: "params.n", before: 1, ...tried }],
      notes: [expect.stringContaining(why)],
    });
  });

  it("masks secrets, also where a value is cut, and stays small", async () => {
    const secret = "hunter2-hunter2";
    const params = {
      cut: `${"x".repeat(292)}${secret}`,
      [secret]: { deep: [secret], apiKey: "unknown-to-the-host" },
      password: "unknown-too",
      image: "A".repeat(1_000_000),
      ...Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`k${n}`, "y".repeat(1000)])),
    };
    const told = await explain(
      [hook("a", () => ({ params }))],
      {},
      { execute: fails(secret) },
      { env: { MY_TOKEN: secret } },
    );
    const json = JSON.stringify(told.trace);
    expect(json).not.toMatch(/hunter|unknown-/);
    expect(json.length).toBeLessThan(12_000);
    expect(stepBy(told, "a").notes).toEqual(["Not shown: 484 more changes."]);
  });

  it("leaves a call alone whose params it cannot read", async () => {
    const loop: any = {};
    loop.self = loop;
    const told = await explain([hook("a", () => ({ params: { loop } }))], {}, { execute: () => "done" });
    expect(verdicts(told)).toEqual(["arguments ok", "a changed", "t ok"]);
  });

  it("holds nothing of calls that overlap it, or that it makes", async () => {
    const host = await hostOf(
      [hook("a", ({ params: { n } }) => new Promise(setImmediate).then(() => ({ params: { n: -n } })))],
      {
        execute: (_id, { n }) => (n > -100 ? host.tools.invoke("t", { n: 100 }) : "inner"),
      },
    );
    const all = await Promise.all([1, 2, 3].map((n) => host.tools.explain("t", { n })));
    expect(all.map(({ trace }) => trace.flatMap(({ changes = [] }) => changes))).toEqual(
      [1, 2, 3].map((n) => [{ path: "params.n", before: n, after: -n }]),
    );
  });

  it("is there for any hook", async () => {
    const sending = (id, handler) => plugin(id, (api) => api.on("message_sending", handler));
    const host = await hostOf([
      sending("a", fails("Oops")),
      sending("b", () => ({ content: "new" })),
      sending("c", () => ({ cancel: true })),
      sending("d", () => {}),
    ]);
    const told = await host.hooks.explain("message_sending", { to: "al", content: "old" }, { channelId: "x" });
    expect(told).toMatchObject({ ok: true, result: { cancel: true } });
    expect(verdicts(told)).toEqual(["a threw", "b changed", "c decided", "d skipped"]);
    expect(stepBy(told, "b").changes).toEqual([{ path: "content", after: "new" }]);
  });
});

describe("over the gateway", () => {
  const writer = { scopes: ["operator.write"] };

  it("only an admin is told what middleware hid, a hook added or an error held", async () => {
    const host = await hostOf([
      hook("a", () => ({ params: { added: "private" } })),
      middleware("b", () => ({ result: { content: text("clean") } })),
      middleware("c", fails("private")),
    ]);
    const call = (options?) => host.call("tools.invoke", { name: "t", explain: true }, options);
    const [whole, outline] = [await call(), await call(writer)];
    expect(JSON.stringify(whole).match(/private/g)).toHaveLength(4);
    expect(JSON.stringify(outline)).not.toMatch(/private|added/);
    expect(verdicts(outline)).toEqual(verdicts(whole));
    expect(await host.call("tools.invoke", { name: "t" })).not.toHaveProperty("trace");
  });

  it("only an admin can tell a hidden tool from one that is not there", async () => {
    const mcp = { servers: { files: { command: "never-started" } } };
    const tools = [echoTool("t"), echoTool("odd", { parameters: { type: "nonsense" } })];
    const host = await hostOf(
      [hook("a", () => {})],
      {},
      { tools, config: { tools: { deny: ["t", "files__*"] }, mcp } },
    );
    const trace = async (name, options?) => (await host.call("tools.invoke", { name, explain: true }, options)).trace;
    const fix = "Take it out of tools.deny.";
    expect(await trace("t")).toMatchObject([{ name: "availability", verdict: "refused", fix }]);
    expect(await trace("t", writer)).toEqual(await trace("absent", writer));

    const asked = { sessionKey: "main", includeHidden: true };
    expect((await host.call("tools.effective", asked)).hidden).toMatchObject([
      { name: "odd", fix: expect.stringContaining("not a usable schema") },
      { name: "t", fix },
      { name: "files__*", fix },
    ]);
    expect((await refusal(host.call("tools.effective", asked, writer))).message).toContain("operator.admin");
    expect(await host.call("tools.effective", { sessionKey: "main" }, writer)).not.toHaveProperty("hidden");
  });
});

describe("differences", () => {
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, 1, "", null),
      fc.array(tie("data"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b", "constructor"), tie("data")),
    ),
  }));

  it("turn one value into the other, and each is a real one", () =>
    fc.assert(
      fc.property(data, data, (a, b) => {
        const [from, to] = [snapshot({ at: a }), snapshot({ at: b })];
        for (const { path, before, after } of differences(from, to)) {
          expect(getIn(from, path)).toBe(before);
          expect(before).not.toEqual(after);
          const [parent, key]: any[] = [getIn(from, path.slice(0, -1)), path.at(-1)];
          if (after !== undefined) parent[key] = after;
          else if (Array.isArray(parent)) parent[key] = "gone";
          else delete parent[key];
        }
        const kept = (_key, value) => (Array.isArray(value) ? value.filter((item) => item !== "gone") : value);
        expect(JSON.parse(JSON.stringify(from, kept))).toEqual(to);
      }),
    ));

  it("show long texts where they part", () => {
    const around = (word) => `${"a ".repeat(900)}${word}${" z".repeat(900)}`;
    const [change] = shownChanges(differences(around("old"), around("new")), (same) => same);
    expect([change?.before, change?.after]).toEqual([
      expect.stringMatching(/^….* old .*…$/),
      expect.stringContaining(" new "),
    ]);
  });
});

it("blames the handler that the call's error names, when its event cannot be made", async () => {
  const params: any = {};
  params.self = params;
  const told = await explain([policy("a", () => ({ params })), policy("b", () => {})]);
  expect(told.error.pluginId).toBe("b");
  expect([stepBy(told, "a").verdict, stepBy(told, "b").verdict]).toEqual(["changed", "threw"]);
});
