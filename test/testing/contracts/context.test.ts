import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { inline } from "../../support/host.js";
import { brief, findings } from "./support.js";

const FENCED = {
  id: "e",
  transcriptSemantics: {
    currentTurnFence: "before-current-turn-entry-v1",
    turnAdvancementIdempotency: "atomic-idempotent-v1",
  },
};

/** The findings for a sound engine with a store of its own. `change` gives the members that differ. */
const check = (change: (store: Map<string, any[]>) => object = () => ({})) => {
  const factory = () => {
    const store = new Map<string, any[]>();
    return {
      info: { id: "e", name: "E" },
      bootstrap: async ({ sessionId, sessionFile }) => ({
        bootstrapped: store.set(sessionId, []) && readFileSync(sessionFile, "utf8").includes(sessionId),
      }),
      ingest: async ({ sessionId, message }) => ({ ingested: Boolean(store.get(sessionId)?.push(message)) }),
      assemble: async ({ sessionId }) => ({ messages: store.get(sessionId), estimatedTokens: 1 }),
      compact: async () => ({ ok: true, compacted: false }),
      ...change(store),
    };
  };
  return findings(
    inline("p", (api) => api.registerContextEngine("e", factory)),
    "context",
    { runs: 3, timeoutMs: 1_000 },
  );
};

const giving = (pick: (messages: any[]) => unknown) => () => ({
  assemble: async ({ messages }) => ({ messages: pick(messages), estimatedTokens: 1 }),
});

it("passes a sound engine, and one that commits each turn once", async () => {
  expect(await check()).toEqual([]);
  const commitTurn =
    (keys: Set<string>) =>
    async ({ advancementKey: key }) => ({
      status: keys.size < keys.add(key).size ? "committed" : "duplicate",
    });
  expect(await check(() => ({ info: FENCED, commitTurn: commitTurn(new Set()) }))).toEqual([]);
});

it.each<[string, string, (store: Map<string, any[]>) => object]>([
  ["error contract_context_law", "result.compact must be a function", () => ({ compact: undefined })],
  ["error contract_context_law", "result.messages", giving(() => "none")],
  ["error contract_context_law", "one is malformed", giving((messages) => [{ role: "user" }, ...messages])],
  ["error contract_context_law", "with its result", giving((messages) => messages.slice(-1))],
  ["error contract_context_law", "result.ok", () => ({ compact: async () => ({}) })],
  ["error contract_context_law", "once", () => ({ info: FENCED, commitTurn: async () => ({ status: "committed" }) })],
  [
    "error contract_crashed",
    "ingest must not throw",
    () => ({ ingest: async ({ message }) => message.content.trim() }),
  ],
  ["error contract_crashed", "dispose must not throw", () => ({ dispose: () => Promise.reject(new Error("boom")) })],
  ["warn contract_context_law", "result.ingested", () => ({ ingest: async () => ({}) })],
  ["warn contract_context_law", "kept apart", (store) => giving(() => [...store.values()].flat())()],
  ["warn contract_not_checked", "fetch failed", () => ({ ingest: () => Promise.reject(new Error("fetch failed")) })],
])("finds an %s: %s", async (kind, words, change) => {
  const found = await check(change);
  expect(brief(found)).toEqual([kind]);
  expect(found[0].message).toContain(words);
});

it("finds an engine that hangs", async () => {
  const engine = { info: { id: "e" }, ingest() {}, compact() {}, assemble: () => new Promise(() => {}) };
  const plugin = inline("p", (api) => api.registerContextEngine("e", () => engine));
  expect(brief(await findings(plugin, "context", { runs: 1, timeoutMs: 20 }))).toEqual(["error contract_timeout"]);
});
