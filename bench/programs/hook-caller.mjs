// Calls ten async before_tool_call handlers in one way, and times a round of calls whenever its parent asks.
import { once } from "node:events";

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

const hostOptions = {
  config: {},
  plugins: handlers.map(({ id, handle }) => ({ entry: { id, register: (api) => api.on("before_tool_call", handle) } })),
};

/** Each sets itself up, and gives a function that makes one batch of calls. */
const callers = {
  tapable: async () => {
    const { AsyncSeriesBailHook } = await import("tapable");
    const hook = new AsyncSeriesBailHook(["event", "context"]);
    for (const { id, handle } of handlers) hook.tapPromise(id, handle);
    return async () => {
      for (let call = 0; call < BATCH; call++) await hook.promise(event, context);
    };
  },

  /** On Node 20, a host's AsyncLocalStorage makes every promise in its process dearer. This row shows by how much. */
  tapableBesideHost: async () => {
    await (await callers.promise())();
    return callers.tapable();
  },

  /** A step inside a running Effect, as on the tool path. */
  service: async () => {
    const { HookDecisions, nodeHost } = await import("chela");
    const Effect = await import("effect/Effect");
    const ManagedRuntime = await import("effect/ManagedRuntime");
    const runtime = ManagedRuntime.make(nodeHost(hostOptions));
    const hooks = await runtime.runPromise(HookDecisions);
    const batch = Effect.gen(function* () {
      for (let call = 0; call < BATCH; call++) yield* hooks.run("before_tool_call", event, context);
    });
    return () => runtime.runPromise(batch);
  },

  promise: async () => {
    const { createHost } = await import("chela/promise");
    const host = await createHost(hostOptions);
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
