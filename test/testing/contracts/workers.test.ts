import { join } from "node:path";
import { expect, it } from "vitest";
import { inline } from "../../support/host.js";
import { brief, findings } from "./support.js";

/** A sound provider over a cloud in memory. `change` gives the methods that differ, anew for each load. */
const cloud = (change: (sound: any, machines: Map<string, string>) => object = () => ({})) => {
  const machines = new Map<string, string>();
  let made = 0;
  const create = (operationId: string) => {
    machines.set(`m${++made}`, operationId);
    return `m${made}`;
  };
  const find = (operationId: string) => [...machines].find(([, owner]) => owner === operationId)?.[0];
  const lease = (leaseId: string) => ({ leaseId, node: { deviceId: "d" } });
  const sound = {
    ...{ id: "c", create, find, lease },
    provision: async (_profile, operationId) => lease(find(operationId) ?? create(operationId)),
    inspect: async ({ leaseId }) => ({ status: machines.has(leaseId) ? "active" : "unknown" }),
    destroy: async ({ leaseId }) => void machines.delete(leaseId),
    renew: async () => {},
  };
  const register = (api) => api.registerWorkerProvider({ ...sound, ...change(sound, machines) });
  return { plugin: inline("p", register, { contracts: { workerProviders: ["c"] } }), machines, made: () => made };
};

const run = (plugin, options = {}) => findings(plugin, "workers", { workerProfile: {}, ...options });

it("passes a sound provider with few machines, and calls none without a profile", async () => {
  const { plugin, machines, made } = cloud();
  expect(await findings(plugin, "workers")).toEqual([]);
  expect(made()).toBe(0);
  expect(await run(plugin)).toEqual([]);
  expect(made()).toBeGreaterThan(2);
  expect(made()).toBeLessThanOrEqual(10);
  expect(machines.size).toBe(0);
});

it("passes local-sshd", async () => {
  const plugin = join(import.meta.dirname, "../../../examples/plugins/local-sshd");
  expect(await run(plugin, { runs: 1 })).toEqual([]);
  expect(brief(await run(plugin, { workerProfile: { sshd: "/no" } }))).toEqual(["error worker_profile_invalid"]);
});

it.each<[string, (sound: any, machines: any) => object]>([
  ["must give a valid lease", (c) => ({ provision: async (_, id) => ({ leaseId: c.create(id), ssh: {} }) })],
  ["must adopt the same lease", (c) => ({ provision: async (_, id) => c.lease(c.create(id)) })],
  ["under way", (c) => ({ provision: async (_, id) => c.lease((await c.find(id)) ?? c.create(id)) })],
  [
    "also after a restart",
    (c) => {
      const known = new Map();
      return { provision: async (_, id) => c.lease(known.get(id) ?? known.set(id, c.create(id)).get(id)) };
    },
  ],
  ["must give different leases", (c) => ({ provision: (profile) => c.provision(profile, "one") })],
  ["inspect must give a valid answer", () => ({ inspect: async () => "active" })],
  ["must not be active after destroy", () => ({ inspect: async () => ({ status: "active" }) })],
  ["after another one is destroyed", (_, machines) => ({ destroy: async () => machines.clear() })],
  [
    "idempotent",
    (_, machines) => ({ destroy: async ({ leaseId }) => machines.delete(leaseId) || Promise.reject(new Error("404")) }),
  ],
  ["renew must succeed", () => ({ renew: () => Promise.reject(new Error("no")) })],
  ["after renew", (_, machines) => ({ renew: async (leaseId) => machines.delete(leaseId) })],
  ["resolveAllocation must name", () => ({ resolveAllocation: async () => ({ leaseId: "other" }) })],
  [
    "never made",
    (c) => ({ inspect: (lease) => (lease.leaseId.startsWith("m") ? c.inspect(lease) : { status: "active" }) }),
  ],
])("finds a breach of: %s, and leaves no machine", async (words, change) => {
  const { plugin, machines } = cloud(change);
  expect(await run(plugin)).toMatchObject([{ level: "error", message: expect.stringContaining(words) }]);
  expect(machines.size).toBe(0);
});

it("tears down what a failed provision made, and names what it cannot destroy", async () => {
  const failing = cloud((c) => ({
    provision: (profile, id) => c.provision(profile, id).then(() => Promise.reject(new Error("lost"))),
    resolveAllocation: async (_, id) => ({ leaseId: c.find(id) }),
  }));
  expect(brief(await run(failing.plugin))).toEqual(["error contract_worker_law"]);
  expect(failing.machines.size).toBe(0);

  const stuck = cloud(() => ({ destroy: () => Promise.reject(new Error("no")) }));
  const orphans = (await run(stuck.plugin)).filter(({ code }) => code === "worker_orphaned");
  expect(orphans.map(({ message }) => /m\d+/.exec(message)?.[0]).sort()).toEqual([...stuck.machines.keys()].sort());
});
