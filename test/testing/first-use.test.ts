/** A file of its own, so that the host has yet to import what these calls need. */
import { expect, it } from "vitest";
import { refusal } from "../support/host.js";
import { entry, testHost } from "../support/kit.js";

const HOUR = 3_600_000;

it("times the first call of a gateway method out", async () => {
  const host = await testHost(entry((api) => api.registerGatewayMethod("p.mute", () => {})));
  const refused = refusal(host.call("p.mute"));
  await host.clock.advance(HOUR);
  expect((await refused).message).toMatch(/never answered/);
});

it("times the first call of a worker provider out", async () => {
  const provider = {
    id: "w",
    resolveAllocation: async () => ({ leaseId: "lease", sharedHost: false }),
    provision: () => new Promise(() => {}),
    inspect: async () => ({ status: "active" }),
    destroy: async () => {},
  };
  const host = await testHost(
    {
      entry: entry((api) => api.registerWorkerProvider(provider)),
      manifest: { contracts: { workerProviders: ["w"] } },
    },
    { config: { cloudWorkers: { profiles: { small: { provider: "w" } } }, gateway: { drainTimeoutMs: 0 } } },
  );
  const refused = refusal(host.workers.create("small", "key"));
  await host.clock.advance(5 * 60_000);
  expect((await refused).message).toMatch(/no answer in 5 minutes/);
});
