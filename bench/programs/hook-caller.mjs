// Calls ten async before_tool_call handlers in one way, and times a round of calls whenever its parent asks.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BATCH = 500;
const MAX_CALLS = 50_000;
const ROUND_MS = 250;

const event = { toolName: "repeat", toolCallId: "call-1", params: { text: "claw" } };
const context = { toolName: "repeat", toolCallId: "call-1", agentId: "main", sessionKey: "agent:main:main" };

let handled = 0;
const handlers = Array.from({ length: 10 }, (_, index) => {
  const id = `guard-${index}`;
  const handle = async ({ params }) => {
    handled += 1;
    return params.text === id ? { block: true } : undefined;
  };
  return { id, handle };
});

const home = mkdtempSync(join(tmpdir(), "chela-bench-"));
process.on("exit", () => rmSync(home, { recursive: true }));
process.benchHandlers = handlers;

/** Plugins in folders, as published ones are. */
const onDisk = () =>
  handlers.map(({ id }, index) => {
    const folder = join(home, id);
    mkdirSync(folder);
    writeFileSync(join(folder, "openclaw.plugin.json"), JSON.stringify({ id, configSchema: {} }));
    const source = `export default (api) => api.on("before_tool_call", process.benchHandlers[${index}].handle);`;
    writeFileSync(join(folder, "index.mjs"), source);
    return folder;
  });

/** Entries that the application imported. Each call into one enters an AsyncLocalStorage. */
const imported = () =>
  handlers.map(({ id, handle }) => ({ entry: { id, register: (api) => api.on("before_tool_call", handle) } }));

const hostOptions = (plugins) => ({ config: {}, stateDir: home, plugins });

/** A step inside a running Effect, as on the tool path. */
const insideEffect = async (plugins) => {
  const { HookDecisions, nodeHost } = await import("chela");
  const Effect = await import("effect/Effect");
  const ManagedRuntime = await import("effect/ManagedRuntime");
  const runtime = ManagedRuntime.make(nodeHost(hostOptions(plugins)));
  const hooks = await runtime.runPromise(HookDecisions);
  const batch = Effect.gen(function* () {
    for (let call = 0; call < BATCH; call++) yield* hooks.run("before_tool_call", event, context);
  });
  return () => runtime.runPromise(batch);
};

const tapableHook = async () => {
  const { AsyncSeriesBailHook } = await import("tapable");
  const hook = new AsyncSeriesBailHook(["event", "context"]);
  for (const { id, handle } of handlers) hook.tapPromise(id, handle);
  return hook;
};

/** Each sets itself up, and gives a function that makes one batch of calls. */
const callers = {
  tapable: async () => {
    const hook = await tapableHook();
    return async () => {
      for (let call = 0; call < BATCH; call++) await hook.promise(event, context);
    };
  },

  /** Shows what it costs an Effect to wait for anything. */
  tapableInEffect: async () => {
    const hook = await tapableHook();
    const Effect = await import("effect/Effect");
    const batch = Effect.gen(function* () {
      for (let call = 0; call < BATCH; call++) yield* Effect.promise(() => hook.promise(event, context));
    });
    return () => Effect.runPromise(batch);
  },

  service: () => insideEffect(onDisk()),

  serviceImported: () => insideEffect(imported()),

  promise: async () => {
    const { createHost } = await import("chela/promise");
    const host = await createHost(hostOptions(onDisk()));
    return async () => {
      for (let call = 0; call < BATCH; call++) await host.hooks.run("before_tool_call", event, context);
    };
  },
};

const timeRound = async (callBatch) => {
  handled = 0;
  let calls = 0;
  const began = performance.now();
  for (; calls < MAX_CALLS && performance.now() - began < ROUND_MS; calls += BATCH) await callBatch();
  const elapsedMs = performance.now() - began;
  if (handled !== calls * handlers.length) throw new Error(`Handlers ran ${handled} times in ${calls} calls.`);
  return (elapsedMs * 1000) / calls;
};

const name = process.argv[2];
const callBatch = await callers[name]();
process.on("message", async () => process.send({ name, microseconds: await timeRound(callBatch) }));
process.send({ name });
await once(process, "disconnect");
process.exit();
