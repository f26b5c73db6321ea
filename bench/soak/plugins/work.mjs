// The plugin that the load calls, and reloads.
import { setTimeout as sleep } from "node:timers/promises";
import { getHeapSpaceStatistics } from "node:v8";
import { ask } from "./runner.mjs";

const LEASE = { namespace: "soak", key: "only", database: { scope: "shared" }, leaseMs: 1000, waitMs: 2000 };

const usage = async () => {
  for (let round = 0; round < 2; round++) await sleep(10, globalThis.gc());
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  // V8 goes on optimising rarer functions for as long as a run lasts, so its code is counted apart from the data.
  const code = getHeapSpaceStatistics()
    .filter(({ space_name }) => /code|trusted/.test(space_name))
    .reduce((sum, { space_used_size }) => sum + space_used_size, 0);
  return {
    heapMb: (heapUsed + arrayBuffers - code) / 2 ** 20,
    codeMb: code / 2 ** 20,
    handles: process.getActiveResourcesInfo().length,
  };
};

export default (api) => {
  api.registerTool({
    name: "repeat",
    label: "Repeat",
    description: "Repeats a text",
    parameters: { type: "object", required: ["text"], properties: { text: { type: "string" } } },
    execute: async (_callId, { text }) => ({ content: [{ type: "text", text }], details: {} }),
  });
  api.on("before_tool_call", () => undefined);
  api.registerHttpRoute({
    path: "/echo",
    auth: "plugin",
    handler: (request, response) => void response.end(request.url),
  });

  api.registerWorkerProvider({
    id: "cloud",
    provision: (_profile, operationId, { signal }) => ask("provision", { operationId }, signal),
    resolveAllocation: async (_profile, operationId) => ({ leaseId: operationId }),
    inspect: ({ leaseId }) => ask("inspect", { leaseId }),
    destroy: async ({ leaseId }) => void (await ask("destroy", { leaseId })),
  });

  const { state } = api.runtime;
  const lists = state.openKeyedStore({ namespace: "lists", retention: "retained" });
  const methods = {
    usage,
    inject: (params) => api.session.workflow.enqueueNextTurnInjection(params),
    append: async ({ list, id }) => ({ isStored: await lists.update(list, (ids = []) => [...ids, id]) }),
    lease: () =>
      state.withLease(LEASE, async () => {
        const from = Date.now();
        await sleep(150);
        return { from, to: Date.now() };
      }),
  };
  for (const [name, work] of Object.entries(methods)) {
    api.registerGatewayMethod(`soak.${name}`, ({ params, respond }) =>
      work(params).then(
        (answer) => respond(true, answer),
        ({ code, cause, message }) => respond(false, undefined, { code: cause?.code ?? code ?? "uncoded", message }),
      ),
    );
  }
};
