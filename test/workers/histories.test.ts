import { expect, it } from "vitest";
import { fc } from "../support/property.js";
import { MINUTE, PRIVATE_KEY, pluginOf, profiles, SECOND, SSH, world } from "./support.js";

const FAULTS = ["throws", "loses-reply", "hangs", "acts-and-hangs", "slow", "late", "malformed", "rejects"] as const;
const UNANSWERED = FAULTS.slice(0, 4);

const place = fc.constantFrom(0, 1);
const key = fc.constantFrom("a", "b");

const action = fc.oneof(
  { weight: 4, arbitrary: fc.record({ do: fc.constant("create"), place, key }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant("destroy"), place, key }) },
  { weight: 3, arbitrary: fc.record({ do: fc.constant("pass"), ms: fc.constantFrom(2 * SECOND, MINUTE, 5 * MINUTE) }) },
  fc.record({ do: fc.constantFrom("restart", "reload"), place }),
);

const history = fc.record({
  actions: fc.array(action, { minLength: 3, maxLength: 10 }),
  /** What happens to each call of the provider, in turn. After these it behaves. */
  faults: fc.array(fc.option(fc.constantFrom(...FAULTS), { freq: 4 }), { minLength: 2, maxLength: 8 }),
  canLocate: fc.boolean(),
});

const ORDER = ["requested", "provisioning", "ready", "destroying"];
const isFinal = (state: string) => !ORDER.includes(state);

/** Plays a history on two real hosts with one store. The model is the cloud: which machines exist, and for whom. */
const play = async ({ actions, faults, canLocate }: any) => {
  const w = await world();
  const script = [...faults];
  const machines = new Set<string>();
  const leasesOf = new Map<string, Set<string>>();
  const callers = new Map<string, number>();
  const delayed = new Set<{ at: number; go: () => void }>();
  const states = new Map<string, string>();
  const doomed = new Set<string>();
  const breaches: string[] = [];
  const law = (holds: unknown, name: string) => holds || breaches.push(name);
  const after = (ms: number) => new Promise<void>((go) => delayed.add({ at: w.now() + ms, go }));
  const leaseIdOf = (operationId: string) => `lease-${operationId}`;

  /** The state in which each lease's last call found it, if that was an `inspect` that gave no answer. */
  const unseen = new Map<string, string>();
  const checkUnseen = ({ id, state, leaseId }) =>
    law(
      state === (unseen.get(leaseId) ?? state) || (state === "destroying" && doomed.has(id)),
      "a throwing inspect changes no state",
    );

  const providerAt = (at: number) => {
    const call = async (method: string, leaseId: string, profile: any, act: () => unknown) => {
      const record = w.records().find(({ operationId }) => leaseIdOf(operationId) === leaseId);
      law(record && record.state !== "requested", "the intent is stored before any call");
      law(!profile || profile.size === record?.profile.size, "a call gets the stored profile");
      law((callers.get(leaseId) ?? at) === at, "one host at a time calls for a lease");
      if (record && method === "provision") {
        leasesOf.set(record.idempotencyKey, (leasesOf.get(record.idempotencyKey) ?? new Set<string>()).add(leaseId));
      }
      const fault = script.shift();
      if (record) checkUnseen(record);
      if (method !== "renew") unseen.delete(leaseId);
      if (method === "inspect" && UNANSWERED.includes(fault)) unseen.set(leaseId, record?.state);
      if (fault === "throws") throw new Error(`Failed with ${PRIVATE_KEY}`);
      if (fault === "hangs") await new Promise(() => {});
      if (fault === "slow") {
        callers.set(leaseId, at);
        await after(30 * SECOND).finally(() => callers.get(leaseId) === at && callers.delete(leaseId));
      }
      // Only a provider that can name an operation's lease lets the host clean up after these.
      const isRisky = method === "provision" && canLocate;
      if (fault === "late" && method === "provision") await after(6 * MINUTE);
      if (fault === "rejects" && isRisky) throw Object.assign(new Error("No."), { code: "invalid_profile" });
      const answer = act();
      if (fault === "loses-reply") throw new Error("The connection was reset.");
      if (fault === "acts-and-hangs") await new Promise(() => {});
      if (fault !== "malformed" || method !== "provision") return answer;
      return { leaseId: isRisky ? undefined : leaseId, ssh: { ...SSH, keyRef: PRIVATE_KEY } };
    };
    const resolveAllocation = (profile, operationId) =>
      call("resolveAllocation", leaseIdOf(operationId), profile, () => ({ leaseId: leaseIdOf(operationId) }));
    return {
      id: "cloud",
      resolveAllocation: canLocate ? resolveAllocation : undefined,
      provision: (profile, operationId) =>
        call("provision", leaseIdOf(operationId), profile, () => {
          const leaseId = leaseIdOf(operationId);
          machines.add(leaseId);
          return { leaseId, ssh: SSH, privateKey: PRIVATE_KEY };
        }),
      inspect: ({ leaseId, profile }) =>
        call("inspect", leaseId, profile, () => ({ status: machines.has(leaseId) ? "active" : "unknown" })),
      destroy: ({ leaseId, profile }) => call("destroy", leaseId, profile, () => void machines.delete(leaseId)),
      renew: (leaseId) => call("renew", leaseId, undefined, () => {}),
    };
  };

  let size = 0;
  const start = (at: number) => w.host([pluginOf(providerAt(at))], { config: profiles({ size: ++size }) });
  const hosts = [await start(0), await start(1)];
  /** A call that has been cut is no longer its host's. */
  const cut = (at: number) => {
    for (const [leaseId, caller] of callers) if (caller === at) callers.delete(leaseId);
  };

  const observe = () => {
    for (const { id, state } of w.records()) {
      const before = states.get(id) ?? state;
      const isOnward = isFinal(before)
        ? state === before
        : isFinal(state) || ORDER.indexOf(state) >= ORDER.indexOf(before);
      law(isOnward, "a state never goes back, and a final one stays");
      states.set(id, state);
    }
    w.records().forEach(checkUnseen);
    for (const leases of leasesOf.values()) law(leases.size === 1, "a request never holds two leases");
    law(
      !JSON.stringify([w.records(), hosts.map(({ logs }) => logs)]).includes("c2VjcmV0"),
      "no key is stored or logged",
    );
  };
  const pass = async (ms: number) => {
    for (const until = w.now() + ms; w.now() < until; observe()) {
      await w.pass(Math.min(until, ...[...delayed].map(({ at }) => at)) - w.now());
      for (const one of [...delayed]) if (one.at <= w.now() && delayed.delete(one)) one.go();
      await w.settle();
    }
  };

  for (const step of actions) {
    const host = hosts[step.place];
    const worker = w.records().find(({ idempotencyKey }) => idempotencyKey === step.key);
    const expected = (error) => law(/^(worker_|host_closed)/.test(error.code), `a coded error, not ${error}`);
    if (step.do === "create") host.create(step.key).catch(expected);
    if (step.do === "destroy" && worker) host.destroy(worker.id).catch(expected, doomed.add(worker.id));
    if (step.do === "pass") await pass(step.ms);
    if (step.do === "restart" || step.do === "reload") cut(step.place);
    if (step.do === "reload") await host.reload(profiles({ size: ++size }), "cloud");
    if (step.do === "restart") hosts[step.place] = await host.close().then(() => start(step.place));
    await w.settle();
    observe();
  }

  // The provider recovers. A call that hangs has its 5 minutes, and a doubt its 10.
  script.length = 0;
  await pass(17 * MINUTE);
  const records = w.records();
  for (const { id, state, leaseId, dueAtMs } of records) {
    if (doomed.has(id)) law(isFinal(state) && dueAtMs === undefined, "every requested teardown ends");
    else law(state === "failed" || (state === "ready" && machines.has(leaseId)), "a request ends ready or failed");
  }
  const ready = records.filter(({ state }) => state === "ready").map(({ leaseId }) => leaseId);
  law(
    [...machines].every((leaseId) => ready.includes(leaseId)),
    "no machine is left but a ready worker's",
  );
  await w.end();
  if (breaches.length > 0) throw new Error(`Broken: ${[...new Set(breaches)].join("; ")}`);
  return records.map(({ state }) => state);
};

it("no history of requests, faults, reloads and restarts leaks a machine or leases two", async () => {
  const ends = new Set<string>();
  await fc.assert(
    fc.asyncProperty(history, async (given) => {
      for (const state of await play(given)) ends.add(state);
    }),
    { numRuns: Number(process.env.RUNS ?? 80) },
  );
  expect([...ends].sort()).toEqual(["destroyed", "failed", "ready"]);
});

it("nor does any pair of failures in a check or a teardown, which chance seldom reaches", async () => {
  const [create, destroy] = ["create", "destroy"].map((what) => ({ do: what, place: 0, key: "a" }));
  for (const actions of [[create], [create, destroy]]) {
    for (const faults of UNANSWERED.flatMap((first) => UNANSWERED.map((second) => [null, first, second]))) {
      await play({ actions, faults, canLocate: true });
    }
  }
});

it("nor does a restart of both hosts after any one step", async () => {
  const restarts = [0, 1].map((place) => ({ do: "restart", place }));
  await fc.assert(
    fc.asyncProperty(history, async (given) => {
      for (let at = 1; at <= given.actions.length; at++) {
        await play({ ...given, actions: given.actions.toSpliced(at, 0, ...(restarts as any)) });
      }
    }),
    { numRuns: 6 },
  );
});
