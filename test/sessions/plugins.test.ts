import * as Effect from "effect/Effect";
import { describe, expect, it, vi } from "vitest";
import { StorageError } from "../../src/domain/storage/records.js";
import { Reporter } from "../../src/services/host/reporter.js";
import { Tools } from "../../src/services/plugins/tools.js";
import { Storage } from "../../src/services/ports/storage.js";
import { connect, signal } from "../protocol/support.js";
import { echoTool, inline, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { bench, KEY } from "./support.js";

const state = (value: unknown, namespace = "n") => ({ key: KEY, pluginId: "lab", namespace, value });

describe("session extensions", () => {
  it("projects state into rows and its slot, and leaves out a projection that fails", async () => {
    const { ask, api } = await bench((api) => {
      const add = (namespace: string, more: object) =>
        api.registerSessionExtension({ namespace, description: "d", ...more });
      add("n", { sessionEntrySlotKey: "mood", project: ({ state }) => state.shown });
      add("broken", { project: () => Promise.reject(new Error("late")) });
      add("thief", { sessionEntrySlotKey: "sessionId" });
    });
    const entry = () => api.runtime.agent.session.getSessionEntry({ sessionKey: KEY });
    await ask("sessions.pluginPatch", state({ shown: "calm", hidden: 1 }));
    await ask("sessions.pluginPatch", state(1, "broken"));
    expect((await ask("sessions.list")).sessions[0].pluginExtensions).toEqual([
      { pluginId: "lab", namespace: "n", value: "calm" },
    ]);
    expect(entry().mood).toBe("calm");
    const patched = (await ask("sessions.patch", { key: KEY, label: "Mine" })).entry;
    expect(patched).toMatchObject({ label: "Mine", mood: "calm" });
    expect(JSON.stringify(patched)).not.toMatch(/hidden|pluginExtension/);
    await ask("sessions.pluginPatch", { ...state(undefined), unset: true });
    expect([entry().mood, entry().pluginExtensions]).toEqual([undefined, { lab: { broken: 1 } }]);
    for (const bad of [state(1, "thief"), state(undefined), state("x".repeat(70_000)), { ...state(1), key: "no" }]) {
      expect((await ask("sessions.pluginPatch", bad)).code).toBe("INVALID_REQUEST");
    }
  });

  it("shows a trusted policy its state, and blocks if the store fails, though the policy catches that", async () => {
    const evaluate = async (_event, ctx) => {
      try {
        return { block: ctx.getSessionExtension("n") === "locked" };
      } catch {
        return undefined;
      }
    };
    const { ask, service } = await bench(
      (api) => {
        api.registerTool(echoTool("echo"));
        api.registerSessionExtension({ namespace: "n", description: "d" });
        api.registerTrustedToolPolicy({ id: "lock", description: "d", evaluate });
      },
      {
        manifest: { contracts: { trustedToolPolicies: ["lock"], tools: ["echo"] } },
        config: { plugins: { entries: { lab: { enabled: true } } } },
      },
    );
    const call = (sessionKey: string) =>
      Effect.runPromise(
        Effect.match(service(Tools).invoke("echo", {}, { sessionKey }), {
          onSuccess: () => "ran",
          onFailure: ({ code }: any) => code,
        }) as any,
      );
    await ask("sessions.pluginPatch", state("locked"));
    expect([await call("s"), await call("other")]).toEqual(["tool_blocked", "ran"]);
    const storage = service(Storage);
    const { get } = storage;
    storage.get = () => new StorageError({ code: "storage_failed", message: "No.", fix: "None." } as any);
    expect(await call("other")).toBe("tool_blocked");
    storage.get = get;
  });
});

describe("session actions", () => {
  const actions = (api: any) => {
    const schema = { type: "object", required: ["n"] };
    api.registerSessionAction({ id: "give", handler: ({ payload }) => payload });
    api.registerSessionAction({ id: "throw", handler: () => Promise.reject(new Error("boom")) });
    api.registerSessionAction({
      id: "look",
      schema,
      requiredScopes: ["operator.read"],
      handler: ({ sessionKey, client }) => ({ result: [sessionKey, client.scopes] }),
    });
    api.registerControlUiDescriptor({ id: "panel", name: "Panel" });
  };

  it("relays results and refusals, and tells a bad result from a throw", async () => {
    const { ask } = await bench(actions);
    const act = (actionId: string, payload?: unknown) =>
      ask("plugins.sessionAction", { pluginId: "lab", actionId, payload });
    expect(await act("give")).toEqual({ ok: true });
    expect(await act("give", { result: 1, continueAgent: true })).toEqual({ ok: true, result: 1, continueAgent: true });
    expect(await act("give", { ok: false, error: "no" })).toEqual({ ok: false, error: "no" });
    const failed = await Promise.all([act("give", { other: 1 }), act("look", {}), act("throw"), act("absent")]);
    expect(failed.map(({ code }) => code)).toEqual([
      "INVALID_REQUEST",
      "INVALID_REQUEST",
      "UNAVAILABLE",
      "UNAVAILABLE",
    ]);
  });

  it("masks known secrets in a result, and leaves what only looks like one", async () => {
    const { ask, service } = await bench(actions);
    service(Reporter).conceal("hunter2hunter2");
    const payload = { result: { keys: ["hunter2hunter2", "token=abc"] }, reply: "It is hunter2hunter2." };
    expect(await ask("plugins.sessionAction", { pluginId: "lab", actionId: "give", payload })).toEqual({
      ok: true,
      result: { keys: ["***", "token=abc"] },
      reply: "It is ***.",
    });
  });

  it("holds each action to its own scopes, and lists descriptors", async () => {
    const { call } = await connect(await bench(actions), { scopes: ["operator.read"] });
    const act = (actionId: string) =>
      call("plugins.sessionAction", { pluginId: "lab", actionId, sessionKey: "s", payload: { n: 1 } });
    expect((await act("look")).payload.result).toEqual([KEY, ["operator.read"]]);
    expect((await act("give")).error.message).toBe("missing scope: operator.write");
    expect((await call("plugins.uiDescriptors")).payload.descriptors).toEqual([
      { pluginId: "lab", pluginName: "lab", id: "panel", label: "Panel", surface: "session" },
    ]);
  });
});

it("serves catalogs, reports each host as it comes, and keeps a failing one apart", async () => {
  const finish = signal();
  const { ask, client } = await bench((api) => {
    const list = async ({ onHost }) => {
      onHost({ hostId: "early" });
      await finish;
      return [{ hostId: "final" }];
    };
    const read = async ({ threadId }) => ({ threadId, items: [] });
    api.registerSessionCatalog({
      id: "good",
      label: "G",
      list,
      read,
      continueSession: async () => ({ sessionKey: KEY }),
    });
    api.registerSessionCatalog({ id: "bad", label: "B", list: () => Promise.reject(new Error("down")), read });
  });
  const listed = ask("sessions.catalog.list", { progressId: "p" });
  expect((await client.event("sessions.catalog.host")).payload).toMatchObject({
    progressId: "p",
    catalog: { id: "good", hosts: [{ hostId: "early" }] },
  });
  finish.resolve();
  expect((await listed).catalogs).toMatchObject([
    { id: "good", capabilities: { continueSession: true, archive: false }, hosts: [{ hostId: "final" }] },
    { id: "bad", hosts: [], error: { message: expect.stringContaining("down") } },
  ]);
  const thread = { catalogId: "good", hostId: "h", threadId: "t" };
  expect(await ask("sessions.catalog.read", thread)).toEqual({ threadId: "t", items: [] });
  expect(await ask("sessions.catalog.continue", thread)).toEqual({ sessionKey: KEY });
  expect((await ask("sessions.catalog.archive", { ...thread, confirmNoOtherRunner: true })).code).toBe(
    "INVALID_REQUEST",
  );
});

it("has a catalog archive a thread, once the caller confirms that nothing else runs it", async () => {
  const archive = vi.fn(async () => ({ ok: true }));
  const { ask } = await bench((api) =>
    api.registerSessionCatalog({ id: "c", label: "C", list: vi.fn(), read: vi.fn(), archive }),
  );
  const thread = { catalogId: "c", hostId: "h", threadId: "t" };
  expect((await ask("sessions.catalog.archive", thread)).code).toBe("INVALID_REQUEST");
  expect(await ask("sessions.catalog.archive", { ...thread, confirmNoOtherRunner: true })).toEqual({ ok: true });
  expect(archive.mock.calls).toMatchObject([[{ hostId: "h", threadId: "t" }]]);
});

it("tells of a discussion without opening it, and gives both of its addresses at each open", async () => {
  const source = `import { registerSessionDiscussionProvider } from "openclaw/plugin-sdk/session-discussion";
    let now = { state: "available" };
    const open = async () => (now = { state: "open", embedUrl: "/embed", openUrl: "/open" });
    export default () => registerSessionDiscussionProvider({ id: "forum", info: async () => now, open });`;
  const { ask } = await bench(undefined, { plugins: [writePlugin(scratch(), "forum", { source })] });
  const answers: unknown[] = [];
  for (const step of ["info", "open", "open", "info"]) {
    answers.push(await ask(`session.discussion.${step}`, { sessionKey: KEY }));
  }
  const opened = { state: "open", embedUrl: "/embed", openUrl: "/open" };
  expect(answers).toEqual([{ state: "available" }, opened, opened, opened]);
});

it("asks the last discussion provider of a plugin that loaded", async () => {
  expect(await (await bench()).ask("session.discussion.info", { sessionKey: KEY })).toEqual({ state: "none" });
  const folder = scratch();
  const paths = ["a", "b", "c"].map((id) =>
    writePlugin(folder, id, {
      source: `import { registerSessionDiscussionProvider as add } from "openclaw/plugin-sdk/session-discussion";
        export default () => {
          add({ id: "${id}", info: async () => ({ state: "available" }),
            open: async ({ sessionKey }) => ({ state: "open", openUrl: "/${id}/" + sessionKey }) });
          if ("${id}" === "c") throw new Error("broken");
        };`,
    }),
  );
  const { ask } = await bench(undefined, { config: { plugins: { load: { paths } } } });
  expect(await ask("session.discussion.open", { sessionKey: "s" })).toEqual({ state: "open", openUrl: `/b/${KEY}` });
});

describe("agent events and run context", () => {
  it("gives each listener its own copy without secrets, whatever another does", async () => {
    const heard: any[] = [];
    const { turn, service, api } = await bench(
      (api) => {
        const spoil = (event) => {
          event.data.text = "spoilt";
          throw new Error("clumsy");
        };
        api.registerAgentEventSubscription({ id: "spoils", handle: spoil });
        api.registerAgentEventSubscription({
          id: "s",
          streams: ["assistant"],
          handle: ({ data }) => heard.push(data.text),
        });
      },
      { script: () => "key hunter2hunter2" },
    );
    service(Reporter).conceal("hunter2hunter2");
    const stops = [
      api.runtime.events.onAgentEvent(({ stream, data }) => stream === "assistant" && heard.push(data.text)),
      api.runtime.events.onSessionTranscriptUpdate(
        ({ messageSeq, message }) => messageSeq === 2 && heard.push(message.content[0].text),
      ),
    ];
    expect((await turn()).text).toBe("key hunter2hunter2");
    expect(heard).toEqual(Array(3).fill(expect.stringMatching(/^key (?!hunter2hunter2)/)));
    for (const stop of stops) stop();
    await turn();
    expect(heard).toHaveLength(4);
  });

  it("keeps run context for one plugin until subscribers have dealt with the run's end", async () => {
    const [go, seen] = [signal(), signal()];
    let other: any;
    const { turn, api, activity } = await bench(
      (api) =>
        api.registerAgentEventSubscription({
          id: "s",
          streams: ["lifecycle"],
          handle: async ({ data }, run) => {
            if (data.phase === "start") run.setRunContext("n", { count: 1 });
            else seen.resolve(await go.then(() => run.getRunContext("n")));
          },
        }),
      {
        plugins: [
          inline("other", (made) => {
            other = made;
          }),
        ],
      },
    );
    const at = { runId: (await turn()).runId, namespace: "n" };
    api.getRunContext(at).count = 2;
    expect(other.getRunContext(at)).toBeUndefined();
    go.resolve();
    expect(await seen).toEqual({ count: 1 });
    await Effect.runPromise(activity.idle);
    expect([api.getRunContext(at), api.setRunContext({ ...at, value: 1 })]).toEqual([undefined, false]);
  });

  it("clears one namespace of a plugin's run context, or all of them, and nobody else's", async () => {
    const apis: any[] = [];
    apis.push((await bench(undefined, { plugins: [inline("other", (api) => void apis.push(api))] })).api);
    const places = apis.flatMap(({ runContext }) => ["a", "b"].map((namespace) => ({ runContext, namespace })));
    const held = () => places.map(({ runContext, namespace }) => runContext.getRunContext({ runId: "r", namespace }));
    for (const { runContext, namespace } of places) runContext.setRunContext({ runId: "r", namespace, value: 1 });
    apis[0].runContext.clearRunContext({ runId: "r", namespace: "a" });
    expect(held()).toEqual([undefined, 1, 1, 1]);
    apis[0].runContext.clearRunContext({ runId: "r" });
    expect(held()).toEqual([undefined, undefined, 1, 1]);
  });

  it("lets a plugin emit on its own streams only, and stops a loop", async () => {
    const heard: any[] = [];
    const { api } = await bench((api) =>
      api.registerAgentEventSubscription({
        id: "echo",
        handle: (event) => {
          heard.push(event);
          api.emitAgentEvent(event);
        },
      }),
    );
    const emit = (stream: string) => api.agent.events.emitAgentEvent({ runId: "r", stream, data: 7 }).emitted;
    expect(["lifecycle", "labs", "lab.step"].map(emit)).toEqual([false, false, true]);
    expect(heard[0]).toMatchObject({ seq: 1, data: { value: 7, pluginId: "lab" } });
    expect(heard).toHaveLength(4);
  });
});

describe("runtime.agent.session", () => {
  it("loses no patch among many at once, and keeps the host's fields", async () => {
    const { api, turn } = await bench();
    const { session } = api.runtime.agent;
    const { sessionId } = await turn();
    const update = async (entry) => ({ ...entry, visits: (entry.visits ?? 0) + 1, sessionId: "x", messageCount: 0 });
    await Promise.all(Array.from({ length: 20 }, () => session.patchSessionEntry({ sessionKey: KEY, update })));
    expect(session.getSessionEntry({ sessionKey: "s" })).toMatchObject({ visits: 20, sessionId, messageCount: 2 });
    await expect(session.patchSessionEntry({ sessionKey: KEY, update: () => ({ label: 1 }) })).rejects.toThrow(
      /entry\.label/,
    );
    expect(await session.patchSessionEntry({ sessionKey: "absent", update })).toBeNull();
  });

  it("creates a session once, and takes it back if its set-up fails", async () => {
    const { session } = (await bench()).api.runtime.agent;
    const broken = new Error("broken");
    await expect(session.createSessionEntry({ key: "n", afterCreate: () => Promise.reject(broken) })).rejects.toBe(
      broken,
    );
    const pluginExtensions = { lab: { phase: "ready" } };
    const made = await session.createSessionEntry({ key: "n", label: "N", afterCreate: () => ({ pluginExtensions }) });
    expect(made).toMatchObject({ key: "agent:main:n", entry: { label: "N", pluginExtensions } });
    await expect(session.createSessionEntry({ key: "n" })).rejects.toMatchObject({ code: "session_conflict" });
  });

  it("aborts admitted work when its session is reset", async () => {
    const { api, ask } = await bench();
    const work = (signal) => new Promise((resolve) => signal.addEventListener("abort", () => resolve("aborted")));
    const working = api.runtime.agent.session.runWithWorkAdmission({ sessionKey: "s" }, work);
    await ask("sessions.reset", { key: KEY });
    expect(await working).toBe("aborted");
  });

  it("upserts whole entries, and lists them by agent", async () => {
    const { session } = (await bench()).api.runtime.agent;
    await session.upsertSessionEntry({ agentId: "ops", sessionKey: "n", entry: { label: "A", extra: 1 } });
    await session.upsertSessionEntry({ agentId: "ops", sessionKey: "n", entry: { label: "B" } });
    const listed = session.listSessionEntries({ agentId: "ops" });
    expect(listed.map(({ sessionKey, entry }) => [sessionKey, entry.label, entry.extra])).toEqual([
      ["agent:ops:n", "B", undefined],
    ]);
  });
});
