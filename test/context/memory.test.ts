import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import * as core from "../../src/adapters/plugin-sdk/memory-host-core.js";
import * as events from "../../src/adapters/plugin-sdk/memory-host-events.js";
import { replaceManagedMarkdownBlock } from "../../src/adapters/plugin-sdk/memory-host-markdown.js";
import { getActiveMemorySearchManager } from "../../src/adapters/plugin-sdk/memory-host-search.js";
import { SUMMARY_TASK } from "../../src/domain/turns/compaction.js";
import { echoTool, refusal } from "../support/host.js";
import { scriptedModel } from "../support/model.js";
import { scratch } from "../support/scratch.js";
import { agent, calling, lines, textOf, trusted } from "../turns/support.js";

const holder = (capability: object, manifest = {}) =>
  trusted((api) => api.registerMemoryCapability(capability), "mem", { kind: "memory", ...manifest });

const WAITS = { activation: { onStartup: false } };

describe("the memory section", () => {
  it("has the holder's lines, then the others' by plugin id, prepared side by side and once for a turn", async () => {
    const heard: any[] = [];
    const kept = ["B"];
    let started = 0;
    let release: any;
    const bothStarted = new Promise((resolve) => {
      release = resolve;
    });
    const preparing = (id: string, given: string[]) =>
      trusted((api) => {
        api.registerMemoryPromptPreparation(async () => {
          if (++started === 2) release();
          await bothStarted;
          return given;
        });
      }, id);
    const supplement = (params) => {
      heard.push(params);
      kept.push("LATE");
      return ["C", 7];
    };
    const plugins = [
      preparing("d", ["D"]),
      trusted((api) => api.registerMemoryPromptSupplement(supplement), "c"),
      trusted((api) => api.registerMemoryPromptSupplement(() => JSON.parse("{")), "a"),
      preparing("b", kept),
      holder({ promptBuilder: () => ["HOLDER"] }, WAITS),
    ];
    const config = { memory: { citations: "off" } };
    const { send, model, host } = await agent([calling("t"), "ok"], { plugins, config, tools: [echoTool("t")] });
    await send("hi");
    for (const { messages } of model.requests) expect(textOf(messages[0])).toMatch(/\n\nHOLDER\nB\nC\nD$/);
    expect(started).toBe(2);
    const reader = { agentId: "main", agentSessionKey: "agent:main:main", sandboxed: false };
    expect(heard).toEqual([{ ...reader, availableTools: new Set(["t"]), citationsMode: "off" }]);
    expect(host.logs.map(({ message }) => message).join()).toContain("memory prompt is left out");
  });

  it("reaches an application's own loop", async () => {
    const { host } = await agent([], { plugins: [holder({ promptBuilder: () => ["HOLDER"] }, WAITS)] });
    const run = await host.runs.open({ prompt: "hi", model: { provider: "mine", id: "m" }, systemPrompt: "Mine." });
    expect(run.systemPrompt).toBe("Mine.\n\nHOLDER");
    await run.end({ messages: [] });
  });

  it("fails the turn if a preparation does", async () => {
    const plugins = [
      trusted((api) => api.registerMemoryPromptPreparation(() => Promise.reject(new Error("no index")))),
    ];
    const { send, model } = await agent([], { plugins });
    expect((await refusal(send("hi"))).message).toContain("no index");
    expect(model.requests).toEqual([]);
  });
});

describe("another plugin", () => {
  /** Gives the way to run code as a plugin does, in a tool's call. */
  const asPlugin = async (plugins: any[], config = {}) => {
    let job: any;
    let outcome: any;
    const execute = async () => {
      outcome = Promise.resolve().then(job);
      await outcome.catch(() => {});
      return { content: [] };
    };
    const tool = { ...echoTool("run"), execute };
    const caller = trusted((api) => api.registerTool(tool), "caller", { contracts: { tools: ["run"] } });
    const { host } = await agent([], { plugins: [caller, ...plugins], config });
    return async (given: () => unknown) => {
      job = given;
      await host.tools.invoke("run", {});
      return outcome;
    };
  };

  const hit = { corpus: "wiki", path: "a.md", score: 1, snippet: "crabs" };
  const wiki = (heard: any[]) =>
    trusted((api) => {
      api.registerMemoryCorpusSupplement({
        search: async (params) => heard.push(params) && [hit, { path: 1 }],
        get: async (params) => heard.push(params) && { path: "a.md", content: "text" },
      });
    }, "wiki");
  const supplement = () => core.listMemoryCorpusSupplements()[0]?.supplement;

  it("searches and reads corpus supplements for the only agent", async () => {
    const heard: any[] = [];
    const run = await asPlugin([wiki(heard)]);
    expect(await run(() => supplement()?.search({ query: "q" }))).toEqual([hit]);
    expect(await run(() => supplement()?.get({ lookup: "a.md", sandboxed: true }))).toMatchObject({ content: "text" });
    expect(heard).toMatchObject([
      { query: "q", agentId: "main", sandboxed: false },
      { lookup: "a.md", agentId: "main", sandboxed: true },
    ]);
  });

  it("must say whose call it is among several agents", async () => {
    const heard: any[] = [];
    const run = await asPlugin([wiki(heard)], { agents: { list: [{ id: "main" }, { id: "work" }] } });
    for (const reader of [{}, { agentId: "nobody" }, { agentId: "main", agentSessionKey: "agent:work:x" }]) {
      const failure = await refusal(run(() => supplement()?.search({ query: "q", ...reader })));
      expect(failure.code).toBe("memory_agent_required");
    }
    const prompt = () => core.buildActiveMemoryPromptSection({ availableTools: new Set(), agentSessionKey: "global" });
    expect((await refusal(run(prompt))).code).toBe("memory_agent_required");
    await run(() => supplement()?.get({ lookup: "a.md", agentSessionKey: "agent:work:x" }));
    expect(heard).toMatchObject([{ agentId: "work" }]);
  });

  it("sees the three older registrations as one capability, in which a later part replaces its like", async () => {
    const register = (api) => {
      api.registerMemoryPromptSection(() => ["FIRST"]);
      api.registerMemoryFlushPlan(() => ({ relativePath: "a.md" }));
      api.registerMemoryRuntime({ getMemorySearchManager: async () => ({ manager: "mine" }) });
      api.registerMemoryPromptSection(() => ["SECOND"]);
    };
    const run = await asPlugin([trusted(register, "mem", { kind: "memory" })]);
    expect(await run(() => core.buildActiveMemoryPromptSection({ availableTools: new Set() }))).toEqual(["SECOND"]);
    expect(await run(() => getActiveMemorySearchManager({ cfg: {}, agentId: "main" }))).toEqual({ manager: "mine" });
    const plan = () => core.getMemoryCapabilityRegistration()?.capability.flushPlanResolver?.({});
    expect(await run(plan)).toEqual({ relativePath: "a.md" });
  });

  it("lists the holder's artifacts and gets its search manager, though the holder had yet to load", async () => {
    const workspace = scratch({ "MEMORY.md": "x", "memory/b.md": "x", "memory/a.txt": "x" });
    const cfg = { agents: { defaults: { workspace } } };
    const capability = {
      publicArtifacts: { listArtifacts: core.listMemoryHostPublicArtifacts },
      runtime: { getMemorySearchManager: async ({ agentId }) => ({ manager: { agentId } }) },
    };
    const run = await asPlugin([holder(capability, WAITS)]);
    expect(await run(() => core.listActiveMemoryPublicArtifacts({ cfg }))).toMatchObject([
      { kind: "memory-root", absolutePath: join(workspace, "MEMORY.md"), agentIds: ["main"] },
      { kind: "daily-note", relativePath: "memory/b.md", contentType: "markdown" },
    ]);
    const manager = () => getActiveMemorySearchManager({ cfg, agentId: "main" });
    expect(await run(manager)).toEqual({ manager: { agentId: "main" } });
    const without = await asPlugin([], { plugins: { slots: { memory: "none" } } });
    expect(await without(manager)).toEqual({ manager: null, error: "memory plugin unavailable" });
  });
});

describe("a flush", () => {
  const PATH = "memory/today.md";
  const plan = { softThresholdTokens: 1_000, reserveTokensFloor: 1_000, forceFlushTranscriptBytes: 0 };
  const isSummary = ({ messages }) => textOf(messages[0]) === SUMMARY_TASK;
  const isFlush = ({ messages }) => textOf(messages[0]).endsWith("SAVING");
  const saving =
    (args: object = { path: PATH, content: "A note" }) =>
    (body) => {
      if (!isFlush(body)) return isSummary(body) ? "GIST" : "ok";
      return body.messages.at(-1).role === "tool" ? "NO_REPLY" : calling("write", args);
    };

  const withPlan = async (script, changes = {}, { plugins = [], ...options }: any = {}) => {
    const workspace = scratch();
    const flushPlanResolver = () => ({
      ...plan,
      prompt: "SAVE",
      systemPrompt: "SAVING",
      relativePath: PATH,
      ...changes,
    });
    const made = await agent(script, {
      plugins: [holder({ flushPlanResolver }), ...plugins],
      contextWindow: 4_000,
      defaults: { workspace },
      ...options,
    });
    const twoTurns = async () => [(await made.send("first")).text, (await made.send("second")).text];
    return { ...made, workspace, twoTurns, logged: () => made.host.logs.map(({ message }) => message).join() };
  };
  const AT_ONCE = { forceFlushTranscriptBytes: 1 };

  it("appends to the plan's file once before each compaction, and leaves no trace in the conversation", async () => {
    const { send, model, workspace, stored } = await withPlan(saving());
    mkdirSync(join(workspace, "memory"));
    writeFileSync(join(workspace, PATH), "Older");
    const kinds = () => model.requests.map((body) => (isFlush(body) ? "f" : isSummary(body) ? "s" : ".")).join("");
    while (!/s\..*s\./.test(kinds())) expect((await send("word ".repeat(300))).text).toBe("ok");
    expect(kinds()).toMatch(/^\.{3,}ff\.+s+\.+ff\.+s+\.$/);
    expect(readFileSync(join(workspace, PATH), "utf8")).toBe("Older\nA note\nA note\n");
    const flush = model.requests.find(isFlush);
    expect(flush.tools.map((tool) => tool.function.name)).toEqual(["write"]);
    expect(lines(flush.messages).slice(-2)).toEqual(["assistant: ok", "user: SAVE"]);
    expect(JSON.stringify([await stored(), model.requests.at(-1)])).not.toMatch(/SAVE|A note/);
  });

  it("writes no other file, and none behind a link", async () => {
    const other = await withPlan(saving({ path: "AGENTS.md", content: "x" }), AT_ONCE);
    await other.twoTurns();
    expect(other.sent(3).at(-1)).toContain(`Only ${PATH}`);
    expect(readdirSync(other.workspace)).toEqual([]);

    const outside = scratch();
    const linked = await withPlan(saving(), AT_ONCE);
    symlinkSync(outside, join(linked.workspace, "memory"));
    await linked.twoTurns();
    expect(linked.sent(3).at(-1)).toContain("leads out");
    expect(readdirSync(outside)).toEqual([]);
  });

  it("is held to the tool policy and to plugins' gates", async () => {
    const denied = await withPlan(saving(), AT_ONCE, { config: { tools: { deny: ["group:fs"] } } });
    await denied.twoTurns();
    expect(denied.model.requests.some(isFlush)).toBe(false);

    const narrowed = await withPlan(saving(), AT_ONCE);
    for (const message of ["first", "second"]) await narrowed.send(message, { toolsAllow: ["other"] });
    expect(narrowed.model.requests.some(isFlush)).toBe(false);

    const gate = trusted((api) => api.on("before_tool_call", () => ({ block: true, blockReason: "Read only." })));
    const gated = await withPlan(saving(), AT_ONCE, { plugins: [gate] });
    await gated.twoTurns();
    expect(gated.sent(3).at(-1)).toContain("Read only.");
    expect(existsSync(join(gated.workspace, PATH))).toBe(false);
  });

  it("asks only the plan's model, whose failure does not fail the turn", async () => {
    const [main, local] = [await scriptedModel(() => "ok"), await scriptedModel(() => ({ status: 500 }))];
    const config = {
      models: { providers: { mock: main.provider, local: local.provider } },
      agents: { defaults: { model: { primary: "local/m1", fallbacks: ["mock/m1"] } } },
    };
    const { twoTurns, logged } = await withPlan([], { ...AT_ONCE, model: "local/m1" }, { config });
    expect(await twoTurns()).toEqual(["ok", "ok"]);
    expect([local, main].map(({ requests }) => requests.filter(isFlush).length)).toEqual([1, 0]);
    expect(logged()).toContain("Notes were not saved");
  });

  it("refuses a plan whose file is outside the workspace", async () => {
    const { twoTurns, logged, model } = await withPlan(saving(), { ...AT_ONCE, relativePath: "../notes.md" });
    expect(await twoTurns()).toEqual(["ok", "ok"]);
    expect(logged()).toContain("plan.relativePath must be a path inside the workspace");
    expect(model.requests).toHaveLength(2);
  });
});

it("keeps a journal of events, and reads past a line that was cut short", async () => {
  const workspaceDir = scratch({ [events.MEMORY_HOST_EVENT_LOG_RELATIVE_PATH]: '{"type":\n' });
  const [recorded, skipped] = [{ type: "memory.recall.recorded" }, { type: "memory.recall.skipped" }] as any[];
  for (const event of [recorded, skipped]) await events.appendMemoryHostEvent(workspaceDir, event);
  expect(await events.readMemoryHostEvents({ workspaceDir })).toEqual([recorded]);
  expect(await events.readMemoryHostEventRecords({ workspaceDir, limit: 1 })).toEqual([skipped]);
});

it.each([
  ["a", "a\n\n## H\n<s>\n$&\n<e>\n"],
  ["a\n## H\n\n<s>x<e>\nb\n## H\n<s>y<e>\n", "a\n## H\n<s>\n$&\n<e>\nb\n\n"],
])("puts one managed block in %j", (original, expected) => {
  const block = { heading: "## H", startMarker: "<s>", endMarker: "<e>", body: "$&" };
  expect(replaceManagedMarkdownBlock({ ...block, original })).toBe(expected);
});
