import { existsSync, readFileSync, rmSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { buildMemorySystemPromptAddition, delegateCompactionToRuntime } from "../../src/adapters/plugin-sdk/core.js";
import { SUMMARY_TASK } from "../../src/domain/turns/compaction.js";
import { echoTool, refusal } from "../support/host.js";
import { entry, testHost } from "../support/kit.js";
import { agent, calling, lines, textOf, trusted } from "../turns/support.js";

const FULL = { status: 400, body: { error: { message: "Too long.", code: "context_length_exceeded" } } };
const isSummary = ({ messages }) => textOf(messages[0]) === SUMMARY_TASK;
const polite = (body) => (isSummary(body) ? "GIST" : "ok");
const filler = (mark: string) => `${mark} ${"word ".repeat(600)}`;

/** A plugin whose engine passes messages through, but for `members`. `calls` has each call as `[method, params]`. */
const engineWith = ({ info = {}, ...members }: any = {}, more = (_api) => {}) => {
  const calls: [string, any][] = [];
  const methods = {
    ingest: async () => ({ ingested: true }),
    assemble: async ({ messages }) => ({ messages, estimatedTokens: 0 }),
    compact: async () => ({ ok: true, compacted: true }),
    ...members,
  };
  const noted = Object.entries<any>(methods).map(([name, method]) => [
    name,
    method && ((params) => calls.push([name, params]) && method(params)),
  ]);
  const factory = async (context) => {
    calls.push(["factory", context]);
    return { info: { id: "e", name: "E", ...info }, ...Object.fromEntries(noted) };
  };
  const register = (api) => {
    api.registerContextEngine("e", factory);
    more(api);
  };
  return {
    register,
    plugin: trusted(register, "e", { kind: "context-engine" }),
    names: () => calls.map(([name]) => name),
    paramsOf: (method: string) => calls.filter(([name]) => name === method).map(([, params]) => params),
  };
};

const withEngine = async (script: any, members?: any, { more, plugins = [], ...options }: any = {}) => {
  const engine = engineWith(members, more);
  const made = await agent(script, { plugins: [engine.plugin, ...plugins], ...options });
  const system = (nth: number) => textOf(made.model.requests.at(nth).messages[0]);
  const logged = () => made.host.logs.map(({ message }) => message).join("\n");
  return { ...engine, ...made, system, logged };
};

describe("a turn", () => {
  it("sends what the engine assembles, and then hands it the turn", async () => {
    const { send, sent, system, names, paramsOf, host } = await withEngine(
      ["one", calling("t"), "two"],
      {
        bootstrap: async () => ({ bootstrapped: true }),
        assemble: async ({ messages }) => ({
          messages: [{ role: "system", content: "NOTE" }, null, { role: "user" }, ...messages.slice(2)],
          systemPromptAddition: "FACT",
        }),
        maintain: async () => ({}),
        afterTurn: async () => {},
        dispose: async () => {},
      },
      { tools: [echoTool("t")] },
    );
    await send("first");
    await send("second");
    await host.close();

    expect(sent(1)).toEqual(["user: NOTE", "user: first"]);
    expect(sent(3)).toEqual(["user: NOTE", "user: second", "assistant: ", "tool: t"]);
    expect(system(-1)).toMatch(/^FACT\n\nYou are/);
    expect(names().join(" ")).toBe(
      "factory bootstrap maintain assemble afterTurn maintain assemble assemble afterTurn maintain dispose",
    );
    expect(Object.keys(paramsOf("factory")[0]).sort()).toEqual(["agentDir", "config", "workspaceDir"]);
    expect(paramsOf("assemble")[2]).toMatchObject({
      prompt: "second",
      model: "m1",
      tokenBudget: 200_000,
      availableTools: new Set(["t"]),
      runtimeSettings: { schemaVersion: 1, model: { provider: "mock" }, contextEngineSelection: { selectedId: "e" } },
    });
    const { messages, prePromptMessageCount } = paramsOf("afterTurn")[1];
    expect(lines(messages.slice(prePromptMessageCount))).toHaveLength(4);
    expect(lines(messages)[2]).toBe("user: second");
  });

  it.each([
    ["ingest", {}, ["user: hi", "assistant: ok"]],
    ["ingestBatch", { ingestBatch: async () => ({ ingestedCount: 2 }) }, ["user: hi", "assistant: ok"]],
  ])("falls to %s, without what a plugin keeps out of the transcript", async (method, members, expected) => {
    const more = (api) => api.on("before_message_write", ({ message }) => ({ block: textOf(message) === "secret" }));
    const { send, paramsOf, names } = await withEngine(polite, members, { more });
    await send("hi");
    await send("secret");
    const heard = paramsOf(method).flatMap(({ message, messages }) => messages ?? message);
    expect(lines(heard)).toEqual([...expected, "assistant: ok"]);
    expect(new Set(names())).toEqual(new Set(["factory", "assemble", method]));
  });

  it("gives an engine that commits turns only the past, and only turns that ended well", async () => {
    const transcriptSemantics = {
      currentTurnFence: "before-current-turn-entry-v1",
      turnAdvancementIdempotency: "atomic-idempotent-v1",
    };
    const members = { info: { transcriptSemantics }, commitTurn: async () => ({ status: "committed" }) };
    const { send, sent, paramsOf } = await withEngine(["one", { status: 500 }, "three"], members);
    await send("first");
    await refusal(send("second"));
    await send("third");
    expect(lines(paramsOf("assemble")[1].messages)).toEqual(["user: first", "assistant: one"]);
    expect(sent(2).at(-1)).toBe("user: second");
    expect(paramsOf("commitTurn").map(({ messages }) => lines(messages)[0])).toEqual(["user: first", "user: third"]);
    expect(new Set(paramsOf("commitTurn").map(({ advancementKey }) => advancementKey)).size).toBe(2);
  });

  it("keeps a sessionFile in step, writes it anew if it is lost, and erases it with the session", async () => {
    const seen: any[][] = [];
    const read = async ({ sessionFile }) =>
      void seen.push(
        readFileSync(sessionFile, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      );
    const { send, paramsOf } = await withEngine(polite, { bootstrap: read, afterTurn: read });
    await send("first");
    await send("second");
    const { sessionFile, sessionId } = paramsOf("bootstrap")[0];
    rmSync(sessionFile);
    await send("third");
    expect(seen.map(({ length }) => length)).toEqual([1, 3, 5, 7]);
    expect(seen[3]?.slice(0, 5)).toEqual(seen[2]);
    expect(seen[1]).toMatchObject([
      { type: "session", id: sessionId },
      { type: "message", parentId: null, message: { role: "user" } },
      { type: "message", parentId: seen[1]?.[1].id },
    ]);
    await send("/new");
    await vi.waitFor(() => expect(existsSync(sessionFile)).toBe(false));
  });

  it("leaves the memory section to the engine, with the lines that were prepared once", async () => {
    let prepared = 0;
    const notes = trusted(
      (api) => api.registerMemoryPromptPreparation(async () => [`PREPARED-${++prepared}`]),
      "notes",
    );
    const assemble = async ({ messages, availableTools, prompt }) => ({
      messages,
      systemPromptAddition: prompt === "with" ? buildMemorySystemPromptAddition({ availableTools }) : undefined,
    });
    const { send, system } = await withEngine(polite, { assemble }, { plugins: [notes] });
    await send("with");
    await send("without");
    expect(system(0).match(/PREPARED-\d/g)).toEqual(["PREPARED-1"]);
    expect(system(0)).toMatch(/^PREPARED/);
    expect(system(1)).not.toContain("PREPARED");
  });
});

describe("an older or a demanding engine", () => {
  it.each([
    ["its message", new Error('Unrecognized key: "runtimeSettings"')],
    ["its issues", Object.assign(new Error("Invalid input"), { issues: [{ keys: ["runtimeSettings"] }] })],
    ["its cause", new Error("Validation failed", { cause: new Error("unknown key runtimeSettings") })],
  ])("is tried again without the runtimeSettings that %s refuses, and is not sent it again", async (_, error) => {
    const assemble = async ({ messages, runtimeSettings }) => {
      if (runtimeSettings) throw error;
      return { messages, systemPromptAddition: "STRICT" };
    };
    const { send, system, paramsOf } = await withEngine(polite, { assemble });
    await send("first");
    await send("second");
    expect(paramsOf("assemble").map((params) => "runtimeSettings" in params)).toEqual([true, false, false]);
    expect([system(0), system(1)]).toEqual([expect.stringMatching(/^STRICT/), expect.stringMatching(/^STRICT/)]);
  });

  it("gets only the added parameters that it accepts", async () => {
    const { send, paramsOf } = await withEngine(polite, { info: { acceptedHostParams: ["prompt"] } });
    await send("hi");
    const keys = "availableTools messages model prompt sessionId tokenBudget";
    expect(Object.keys(paramsOf("assemble")[0]).sort().join(" ")).toBe(keys);
  });

  it("fails the turn if it requires what the host cannot do", async () => {
    const needs = { requiredCapabilities: ["thread-bootstrap-projection"], unsupportedMessage: "Use threads." };
    const { send, model, names } = await withEngine(polite, { info: { hostRequirements: { "agent-run": needs } } });
    expect(await refusal(send("hi"))).toMatchObject({ code: "context_engine_unsupported" });
    expect(model.requests).toEqual([]);
    expect(names()).toEqual(["factory"]);
  });
});

describe("a harness's turn", () => {
  const onHarness = async (info: object) => {
    const runAttempt = vi.fn(async () => ({ assistantTexts: ["theirs"] }));
    const more = (api) =>
      api.registerAgentHarness({ id: "h", label: "H", supports: () => ({ supported: true }), runAttempt });
    return { runAttempt, ...(await withEngine([], { info }, { more, defaults: { model: "own/m" } })) };
  };

  it("is ingested, and not assembled", async () => {
    const { send, names, paramsOf } = await onHarness({});
    await send("hi");
    expect(names()).not.toContain("assemble");
    expect(lines(paramsOf("ingest").map(({ message }) => message))).toEqual(["user: hi", "assistant: theirs"]);
  });

  it("does not start if the engine must assemble", async () => {
    const hostRequirements = { "agent-run": { requiredCapabilities: ["assemble-before-prompt"] } };
    const { send, runAttempt } = await onHarness({ hostRequirements });
    expect((await refusal(send("hi"))).code).toBe("context_engine_unsupported");
    expect(runAttempt).not.toHaveBeenCalled();
  });
});

describe("a faulty engine", () => {
  const boom = async () => {
    throw new Error("boom");
  };

  it.each<[string, object, string]>([
    ["throws in assemble", { assemble: boom }, "assemble() failed: boom"],
    ["throws in bootstrap", { bootstrap: boom }, "bootstrap() failed: boom"],
    ["throws after the turn", { afterTurn: boom }, "afterTurn() failed: boom"],
    ["throws in ingest", { ingest: boom }, "ingest() failed: boom"],
    ["throws in maintain", { maintain: boom }, "maintain() failed: boom"],
    ["assembles nonsense", { assemble: async () => ({ messages: "none" }) }, "result.messages"],
    ["lacks a method", { compact: undefined }, "engine.compact must be a function"],
  ])("is set aside if it %s, and the turn goes on", async (_, members, words) => {
    const { send, sent, names, logged } = await withEngine(polite, members);
    expect((await send("first")).text).toBe("ok");
    const before = names().length;
    await send("second");
    expect(sent(2)).toEqual(["user: first", "assistant: ok", "user: second"]);
    expect(names()).toHaveLength(before);
    expect(logged()).toContain(words);
  });

  it("is reported if it is missing, with the engines that there are", async () => {
    const config = { plugins: { slots: { contextEngine: "other" } } };
    const { send, logged, names } = await withEngine(polite, {}, { config });
    expect((await send("hi")).text).toBe("ok");
    expect(logged()).toMatch(/context engine "other".*"e" or "legacy"/);
    expect(names()).toEqual([]);
  });

  it.each<[string, string, boolean]>([
    ["no plugin has it", "other", true],
    ["a plugin has it", "e", false],
    ["it is the built-in one", "legacy", false],
  ])("is among the diagnostics before any turn only if it is missing: %s", async (_, contextEngine, isMissing) => {
    const { host, send } = await withEngine(polite, {}, { config: { plugins: { slots: { contextEngine } } } });
    const told = async () => (await host.diagnostics()).filter(({ code }) => code === "context_engine_missing").length;
    expect(await told()).toBe(Number(isMissing));
    await send("hi");
    expect(await told()).toBe(Number(isMissing));
  });

  it("is set aside if it hangs, until a reload, which disposes of it", async () => {
    let hangs = true;
    const assemble = ({ messages }) => (hangs ? new Promise(() => {}) : { messages });
    const { register, names } = engineWith({ assemble, dispose: async () => {} });
    const config = { plugins: { slots: { contextEngine: "e" } } };
    const host = await testHost(entry(register, "e"), { config, model: () => "ok" });
    const turn = host.chat.send("first");
    await vi.waitFor(() => expect(names()).toContain("assemble"));
    await host.clock.advance(30_000);
    expect((await turn).text).toBe("ok");
    expect(await host.diagnostics()).toContainEqual(
      expect.objectContaining({ code: "context_engine_failed", pluginId: "e" }),
    );
    hangs = false;
    await host.plugins.reload("e");
    await host.chat.send("second");
    expect(names().join(" ")).toBe("factory assemble dispose factory assemble ingest ingest");
    expect((await host.diagnostics()).map(({ code }) => code)).not.toContain("context_engine_failed");
  });
});

describe("compaction", () => {
  const listening = (heard: string[]) => (api) => {
    for (const name of ["before_compaction", "after_compaction"]) api.on(name, () => void heard.push(name));
  };

  it("is the engine's alone if it owns it: on overflow and on /compact, and not by size", async () => {
    const heard: string[] = [];
    const members = {
      info: { ownsCompaction: true },
      compact: async () => ({ ok: true, compacted: true, result: { tokensBefore: 900, tokensAfter: 90 } }),
    };
    const script = (_, index) => (index === 6 ? FULL : "ok");
    const { send, paramsOf, model } = await withEngine(script, members, {
      contextWindow: 4_000,
      more: listening(heard),
    });
    for (let n = 0; n < 6; n++) await send(filler(`m${n}`));
    expect(paramsOf("compact")).toEqual([]);
    expect((await send("over")).text).toBe("ok");
    expect((await send("/compact names")).text).toContain("900 tokens to 90");
    expect(paramsOf("compact")).toMatchObject([
      { force: true, tokenBudget: 4_000, compactionTarget: "budget", abortSignal: expect.any(AbortSignal) },
      { customInstructions: "names" },
    ]);
    expect(heard).toEqual(["before_compaction", "after_compaction", "before_compaction", "after_compaction"]);
    expect(model.requests.some(isSummary)).toBe(false);
  });

  it("goes by size all the same if the engine says that its view may hide an overflow", async () => {
    const assemble = async ({ messages }) => ({
      messages: messages.slice(-1),
      promptAuthority: "preassembly_may_overflow",
    });
    const { send, names } = await withEngine(
      polite,
      { info: { ownsCompaction: true }, assemble },
      { contextWindow: 4_000 },
    );
    for (let n = 0; n < 5; n++) await send(filler(`m${n}`));
    expect(names()).toContain("compact");
  });

  it("is the host's by size, and by delegation, for an engine that does not own it", async () => {
    const heard: string[] = [];
    const options = { contextWindow: 4_000, more: listening(heard) };
    const { send, sent, names } = await withEngine(polite, { compact: delegateCompactionToRuntime }, options);
    for (let n = 0; heard.length === 0; n++) await send(filler(`m${n}`));
    expect(names()).not.toContain("compact");
    expect((await send("/compact")).text).toMatch(/^Compacted \d+ messages/);
    await send("next");
    expect(sent(-1)).toEqual([expect.stringContaining("GIST"), "user: next"]);
    expect(heard).toHaveLength(4);
  });

  it.each([
    ["declines", async () => ({ ok: true, compacted: false, reason: "too short" }), /did not compact: too short/],
    ["fails", async () => ({ ok: false, compacted: false, reason: "no disk" }), /did not compact: no disk/],
    ["throws, and so leaves it to the host", () => Promise.reject(new Error("boom")), /^Compacted 2 messages/],
  ])("tells the user what came of /compact if the engine %s", async (_, compact, words) => {
    const { send } = await withEngine(polite, { compact });
    await send("hi");
    const told = await send("/compact").then(
      ({ payloads }) => payloads[0].text,
      ({ message }) => message,
    );
    expect(told).toMatch(words);
  });
});

it("tells the engine of a subagent's start and end", async () => {
  let subagent: any;
  const members = { prepareSubagentSpawn: async () => ({ rollback: () => {} }), onSubagentEnded: async () => {} };
  const more = (api) => {
    subagent = api.runtime.subagent;
  };
  const { paramsOf, names } = await withEngine(polite, members, { more });
  const childSessionKey = "agent:main:subagent:a";
  await subagent.run({ sessionKey: childSessionKey, message: "work" });
  await vi.waitFor(() => expect(names()).toContain("onSubagentEnded"));
  await subagent.deleteSession({ sessionKey: childSessionKey });
  expect(names().slice(0, 3)).toEqual(["factory", "prepareSubagentSpawn", "assemble"]);
  expect(paramsOf("prepareSubagentSpawn")).toMatchObject([{ parentSessionKey: "agent:main:main", childSessionKey }]);
  expect(paramsOf("onSubagentEnded")).toEqual(["completed", "deleted"].map((reason) => ({ childSessionKey, reason })));
});

it("rolls back what the engine prepared for a subagent whose turn is refused, and only that", async () => {
  let subagent: any;
  const rolledBack: string[] = [];
  const prepareSubagentSpawn = async ({ childSessionKey }) => ({ rollback: () => rolledBack.push(childSessionKey) });
  const more = (api) => {
    subagent = api.runtime.subagent;
  };
  let answer = (_text: string) => {};
  const held = new Promise<string>((resolve) => {
    answer = resolve;
  });
  const { send } = await withEngine(() => held, { prepareSubagentSpawn }, { more });
  await subagent.run({ sessionKey: "agent:main:subagent:a", message: "work" });
  const sessionKey = "agent:main:subagent:b";
  const aborts = Array.from({ length: 101 }, () => new AbortController());
  const queued = aborts.map(({ signal }) => refusal(send("wait", { sessionKey, signal })));
  expect((await Promise.race(queued)).code).toBe("turn_queue_full");
  expect((await refusal(subagent.run({ sessionKey, message: "work" }))).code).toBe("turn_queue_full");
  for (const each of aborts) each.abort();
  await Promise.all(queued);
  answer("ok");
  expect(rolledBack).toEqual(["agent:main:subagent:b"]);
});

it("ends a turn while an engine that asks for it is still maintained in the background", async () => {
  const events: string[] = [];
  let finish = () => {};
  const maintain = () =>
    new Promise<void>((resolve) => {
      finish = resolve;
    }).then(() => events.push("maintained"));
  const members = { info: { turnMaintenanceMode: "background" }, maintain, dispose: () => events.push("disposed") };
  const { send, paramsOf, host } = await withEngine(polite, members);
  expect((await send("hi")).text).toBe("ok");
  await vi.waitFor(() => expect(paramsOf("maintain")).toHaveLength(1));
  expect(paramsOf("maintain")[0].runtimeContext.allowDeferredCompactionExecution).toBe(true);
  const closing = host.close();
  finish();
  await closing;
  expect(events).toEqual(["maintained", "disposed"]);
});

describe("a compaction provider", () => {
  const withProvider = async (summarize, provider = "sum") => {
    const plugins = [trusted((api) => api.registerCompactionProvider({ id: "sum", label: "Sum", summarize }))];
    const made = await agent(polite, { plugins, defaults: { compaction: { provider } } });
    await made.send("first");
    return made;
  };

  it("writes the summary in place of a model", async () => {
    const summarize = vi.fn(async (_params) => `MINE-${summarize.mock.calls.length}`);
    const { send, sent, model } = await withProvider(summarize);
    for (const message of ["/compact", "second", "/compact names", "third"]) await send(message);
    expect(summarize.mock.calls[1]?.[0]).toMatchObject({
      messages: [{ role: "user" }, { role: "assistant" }],
      previousSummary: "MINE-1",
      customInstructions: "names",
      summarizationInstructions: { identifierPolicy: "strict" },
      signal: expect.any(AbortSignal),
    });
    expect(sent(-1)).toEqual([expect.stringContaining("MINE-2"), "user: third"]);
    expect(model.requests.some(isSummary)).toBe(false);
  });

  it.each([
    ["throws", () => Promise.reject(new Error("boom")), "sum"],
    ["gives no text", async () => " ", "sum"],
    ["is missing", async () => "MINE", "other"],
  ])("gives way to the model if it %s", async (_, summarize, id) => {
    const { send, sent, host } = await withProvider(summarize, id);
    for (const message of ["/compact", "next"]) await send(message);
    expect(sent(-1)[0]).toContain("GIST");
    expect(host.logs.map(({ message }) => message).join()).toContain("A model writes the summary instead");
  });

  it.each(["AbortError", "TimeoutError"])("fails the compaction with an %s", async (name) => {
    const { send, sent } = await withProvider(() => Promise.reject(new DOMException("stopped", name)));
    expect((await refusal(send("/compact"))).code).toBe("compaction_failed");
    await send("next");
    expect(sent(-1)).toEqual(["user: first", "assistant: ok", "user: next"]);
  });
});
