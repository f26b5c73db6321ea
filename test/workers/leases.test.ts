import { describe, expect, it } from "vitest";
import { WorkerProviderError } from "../../src/adapters/plugin-sdk/plugin-entry.js";
import { inline, refusal } from "../support/host.js";
import {
  cloud,
  hangs,
  losesReply,
  MINUTE,
  PRIVATE_KEY,
  pluginOf,
  profiles,
  SECOND,
  SSH,
  throws,
  world,
} from "./support.js";

const setUp = async (members = {}, options = {}) => {
  const w = await world();
  const c = cloud(members);
  const start = (more = {}) => w.host([pluginOf(c.provider)], { ...options, ...more });
  return { ...w, c, start, h: await start() };
};

const gate = () => {
  let open: any;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, held: (go) => opened.then(go) };
};

describe("a request", () => {
  it("is stored before its provider is called, and a repeat means the same worker", async () => {
    const { h, c, records } = await setUp();
    let seen: any;
    c.next("provision", (go) => {
      seen = records();
      return go();
    });
    const [one, two] = await Promise.all([h.create(), h.create()]);
    const [[profile, operationId, options]] = c.argsOf("provision");
    expect(seen).toMatchObject([{ state: "provisioning", operationId, profile: { size: "small" } }]);
    expect([profile, options.profileId]).toEqual([{ size: "small" }, "dev"]);
    expect(one).toMatchObject({ state: "ready", leaseId: `lease-${operationId}`, providerId: "cloud" });
    expect([two, await h.create()]).toEqual([one, one]);
    expect(c.names()).toEqual(["provision"]);
  });

  it("is refused, and not stored, for a bad profile or key, or a provider that nobody has", async () => {
    const config = profiles({ key: PRIVATE_KEY });
    Object.assign(config.cloudWorkers.profiles, {
      lost: { provider: "nobody" },
      huge: { provider: "cloud", settings: { text: "x".repeat(70_000) } },
    });
    const { h, records } = await setUp({}, { config });
    const codeOf = async (key, profile) => (await refusal(h.create(key, profile))).code;
    expect(await codeOf("k", "constructor")).toBe("worker_profile_not_found");
    expect(await codeOf("k", "dev")).toBe("worker_profile_invalid");
    expect(await codeOf("k", "huge")).toBe("worker_profile_invalid");
    expect(await codeOf("k", "lost")).toBe("worker_provider_missing");
    expect(await codeOf("k".repeat(257), "other")).toBe("request_invalid");
    expect(records()).toEqual([]);
    await h.create("k", "other");
    expect(await codeOf("k", "dev")).toBe("worker_key_reused");
    expect((await refusal(h.destroy("worker:0"))).code).toBe("worker_not_found");
  });

  it("is retried with one operation id, at waits that double up to a minute, and its fault is logged once", async () => {
    const { h, c, pass } = await setUp();
    c.next("provision", ...Array(7).fill(throws()));
    const { code, workerId } = await refusal(h.create());
    expect(code).toBe("worker_provider_failed");
    for (const [before, seconds] of [2, 4, 8, 16, 32, 60, 60].entries()) {
      await pass(seconds * SECOND - 1);
      expect(c.names()).toHaveLength(before + 1);
      await pass(1);
    }
    expect(new Set(c.argsOf("provision").map(([, id]) => id)).size).toBe(1);
    expect(await h.get(workerId)).toEqual(expect.not.objectContaining({ error: expect.anything() }));
    expect((await h.get(workerId)).state).toBe("ready");
    expect(h.logs.filter(({ message }) => message.includes("The API is down"))).toHaveLength(1);
  });

  it("gives a call 5 minutes, then aborts its signal and tries again", async () => {
    const { h, c, pass } = await setUp();
    c.next("provision", hangs);
    const failure = refusal(h.create());
    await pass(5 * MINUTE - 1);
    const [[, , { signal, assertCurrent }]] = c.argsOf("provision");
    expect(signal.aborted).toBe(false);
    await pass(1);
    expect((await failure).message).toMatch(/no answer in 5 minutes/);
    expect(assertCurrent).toThrow();
    await pass(2 * SECOND);
    expect(await h.list()).toMatchObject([{ state: "ready" }]);
  });

  it("holds one lease after a lost reply and a restart", async () => {
    const { h, c, start } = await setUp();
    c.next("provision", (go) => hangs(go()));
    const cut = refusal(h.create());
    await expect.poll(() => c.machines.size).toBe(1);
    await h.close();
    expect((await cut).code).toBe("host_closed");
    expect(await (await start()).list()).toMatchObject([{ state: "ready", leaseId: [...c.machines][0] }]);
    expect(c.machines.size).toBe(1);
  });

  it("fails for good on a WorkerProviderError", async () => {
    const { h, c, pass } = await setUp();
    c.next("provision", () => Promise.reject(new WorkerProviderError("No such size.")));
    for (const _ of [1, 2]) expect(await refusal(h.create())).toMatchObject({ code: "worker_profile_invalid" });
    await pass(11 * MINUTE);
    expect(c.names()).toEqual(["provision"]);
    expect(await h.list()).toMatchObject([{ state: "failed", error: { message: expect.stringMatching(/No such/) } }]);
  });

  it.each([
    ["cleanupComplete", ["provision"]],
    ["cleanupIndeterminate", ["provision", "destroy"]],
  ])("fails on %s, with a teardown where that is unsure", async (kind, calls) => {
    const { h, c } = await setUp();
    c.next("provision", () => Promise.reject(WorkerProviderError[kind]("half", new Error("Setup failed."), "no")));
    expect((await refusal(h.create())).code).toBe("worker_provision_failed");
    expect(c.names()).toEqual(calls);
    expect(await h.list()).toMatchObject([{ state: "failed", leaseId: "half" }]);
  });

  it("keeps secrets out of a provider's error, and cuts it short", async () => {
    const { h, c, records, start } = await setUp({}, { config: profiles({ apiToken: "plain-words-here" }) });
    c.next("provision", ...Array(2).fill(throws(`plain-words-here ${PRIVATE_KEY} ${"x ".repeat(9_000)}`)));
    await refusal(h.create());
    await h.close();
    const { logs } = await start({ config: {} });
    expect(records()[0]).toMatchObject({ failures: 2, error: { message: expect.stringMatching(/^.{1024}$/) } });
    expect(JSON.stringify([records()[0].error, logs, h.logs])).not.toMatch(/plain-words|c2VjcmV0/);
  });
});

describe("a malformed lease", () => {
  it.each([
    ["with its id", (lease) => ({ ...lease, ssh: { ...SSH, keyRef: PRIVATE_KEY } })],
    ["with no id", () => PRIVATE_KEY],
  ])("%s is a coded error that shows no secret, and is torn down", async (_name, spoil) => {
    const { h, c, records } = await setUp();
    c.next("provision", (go) => spoil(go()));
    const error = await refusal(h.create());
    expect(error.code).toBe("worker_lease_invalid");
    expect([c.machines.size, records()[0].state]).toEqual([0, "failed"]);
    expect(JSON.stringify([error.message, records(), h.logs])).not.toMatch(/c2VjcmV0/);
  });

  it("whose teardown fails is torn down by a repeat of the request, where no host reconciles", async () => {
    const { h, c } = await setUp({}, { stays: false });
    c.next("provision", (go) => ({ ...go(), ssh: {} }));
    c.next("destroy", throws());
    expect([(await refusal(h.create())).code, c.machines.size]).toEqual(["worker_provider_failed", 1]);
    expect([(await refusal(h.create())).code, c.machines.size]).toEqual(["worker_lease_invalid", 0]);
  });

  it("that cannot be named says which operation to look for, and is not forgotten", async () => {
    const { h, c, pass } = await setUp({ resolveAllocation: undefined }, { stays: false });
    c.next("provision", () => ({}));
    const { fix, workerId } = await refusal(h.create());
    expect(fix).toContain(c.argsOf("provision")[0][1]);
    expect((await refusal(h.destroy(workerId))).fix).toBe(fix);
    await pass(40 * 24 * 60 * MINUTE);
    expect(await h.list()).toHaveLength(1);
  });
});

describe("reconciliation", () => {
  it("inspects and renews at start and every minute, with the profile as it was", async () => {
    const { h, c, pass, start } = await setUp();
    const { id, leaseId } = await h.create();
    c.next(
      "inspect",
      (go, lease) => Object.assign(lease.profile, { size: "changed" }) && go(),
      () => ({ status: "dormant" }),
    );
    expect(await h.reload(profiles({ size: "large" }))).toMatchObject({ restartRequired: false });
    await pass(2 * MINUTE);
    expect(c.argsOf("renew")).toEqual([[leaseId], [leaseId]]);
    await h.close();
    const again = await start({ config: {} });
    expect(c.argsOf("renew")).toHaveLength(3);
    await again.destroy(id);
    const lease = { leaseId, profile: { size: "small" } };
    expect([...c.argsOf("inspect").slice(1), ...c.argsOf("destroy")]).toEqual([[lease], [lease], [lease]]);
  });

  it.each([throws(), () => "active", () => ({ status: "gone" })])("changes no state on a bad inspect", async (bad) => {
    const { h, c, pass } = await setUp();
    const { id } = await h.create();
    c.next("inspect", bad);
    await pass(MINUTE);
    expect(await h.get(id)).toMatchObject({ state: "ready", error: { code: "worker_provider_failed" } });
    expect(c.argsOf("renew")).toHaveLength(1);
  });

  it("is left out by a command's host, and begins when a gateway serves", async () => {
    const { h, c, pass } = await setUp({}, { stays: false });
    await h.create();
    await pass(2 * MINUTE);
    expect(c.names()).toEqual(["provision"]);
    await h.serve();
    await expect.poll(c.names).toEqual(["provision", "inspect", "renew"]);
  });

  it("tries a failed renewal again soon", async () => {
    const { h, c, pass } = await setUp();
    await h.create();
    c.next("renew", throws());
    await pass(MINUTE + 2 * SECOND);
    expect(c.argsOf("renew")).toHaveLength(2);
  });

  it.each([
    ["destroyed", "destroyed", []],
    ["unknown", "orphaned", ["destroy"]],
  ])("takes %s as %s, which is final", async (status, state, calls) => {
    const { h, c, pass } = await setUp();
    const { id } = await h.create();
    c.next("inspect", () => ({ status }));
    await pass(5 * MINUTE);
    expect((await h.get(id)).state).toBe(state);
    for (const _ of [1, 2]) expect((await h.destroy(id)).state).toBe(state);
    expect(c.names()).toEqual(["provision", "inspect", ...calls]);
  });

  it("takes up what a command has left, and one worker's hung call holds up no other", async () => {
    const { h, c, pass, start } = await setUp();
    const command = await start({ stays: false });
    c.next("provision", throws(), throws(), hangs);
    for (const key of ["a", "b"]) await refusal(command.create(key));
    await command.close();
    await pass(MINUTE);
    expect((await h.list()).map(({ state }) => state).sort()).toEqual(["provisioning", "ready"]);
  });
});

describe("a teardown", () => {
  it("goes on after a failure, and ends when the lease is unknown", async () => {
    const { h, c, pass } = await setUp();
    const { id } = await h.create();
    c.next("destroy", throws(), losesReply);
    expect((await refusal(h.destroy(id))).code).toBe("worker_provider_failed");
    expect((await h.get(id)).state).toBe("destroying");
    await pass(2 * SECOND);
    expect((await h.get(id)).state).toBe("destroyed");
    expect(c.names()).toEqual(["provision", "destroy", "inspect", "destroy", "inspect"]);
  });

  it("that another host asks for during provisioning waits for that call", async () => {
    const { h, c, pass, start } = await setUp();
    const { open, held } = gate();
    c.next("provision", held);
    const creating = h.create();
    const other = await start({ stays: false });
    const destroying = other.destroy((await other.list())[0].id);
    await pass(SECOND);
    expect(c.names()).toEqual(["provision"]);
    open();
    await pass(SECOND);
    expect([(await creating).state, (await destroying).state, c.machines.size]).toEqual(["destroyed", "destroyed", 0]);
  });

  it.each([
    [{}, "resolveAllocation"],
    [{ resolveAllocation: undefined }, "provision"],
  ])("after a lost reply finds the lease (%#)", async (members, through) => {
    const { h, c } = await setUp(members);
    c.next("provision", losesReply);
    expect((await h.destroy((await refusal(h.create())).workerId)).state).toBe("destroyed");
    expect([c.names(), c.machines.size]).toEqual([["provision", through, "destroy"], 0]);
  });

  it.each([
    ["while its host still runs", 60 * MINUTE, false],
    ["after its host has gone", MINUTE, true],
  ])("catches a machine that an abandoned call allocates %s", async (_name, delay, restarts) => {
    const { h, c, pass, start } = await setUp();
    const { open, held } = gate();
    c.next("provision", held);
    const failure = refusal(h.create());
    await pass(5 * MINUTE);
    expect((await h.destroy((await failure).workerId)).state).toBe("destroyed");
    if (restarts) await h.close().then(start);
    await pass(delay);
    open();
    await pass(restarts ? 4 * MINUTE : 0);
    expect(c.machines.size).toBe(0);
  });

  it("is not reported as done while such a machine is known to be left", async () => {
    const { h, c, pass } = await setUp();
    const { open, held } = gate();
    c.next("provision", held);
    const failure = refusal(h.create());
    await pass(5 * MINUTE);
    const { id } = await h.destroy((await failure).workerId);
    c.next("destroy", throws(), throws());
    open();
    await pass(0);
    expect([(await refusal(h.destroy(id))).code, c.machines.size]).toEqual(["worker_provider_failed", 1]);
    expect([(await h.destroy(id)).state, c.machines.size]).toEqual(["destroyed", 0]);
  });
});

describe("a provider's plugin", () => {
  it("that waits is loaded by the first request, or by a stored lease, and not before", async () => {
    const [w, c] = [await world(), cloud()];
    let loads = 0;
    const manifest = { contracts: { workerProviders: ["cloud"] }, activation: { onStartup: false } };
    const plugin = inline("cloud", (api) => api.registerWorkerProvider(c.provider, loads++), manifest);
    const h = await w.host([plugin]);
    expect(loads).toBe(0);
    await h.create();
    await h.close();
    await w.host([plugin]);
    await expect.poll(c.names).toContain("inspect");
    expect(loads).toBe(2);
  });

  it("that is disabled leaves a teardown standing until it is back", async () => {
    const { h, c, pass } = await setUp();
    const { id } = await h.create();
    await h.reload({ plugins: { entries: { cloud: { enabled: false } } } });
    expect((await refusal(h.destroy(id))).code).toBe("worker_provider_missing");
    await pass(3 * MINUTE);
    expect([(await h.get(id)).state, c.machines.size]).toEqual(["destroying", 1]);
    await h.reload({});
    await pass(MINUTE);
    expect([(await h.get(id)).state, c.machines.size]).toEqual(["destroyed", 0]);
  });

  it("that is reloaded during a call has the call cut, and its new generation adopts the lease", async () => {
    const { h, c, pass, settle } = await setUp();
    c.next("provision", (go) => hangs(go()));
    const cut = refusal(h.create());
    await settle();
    await h.reload(profiles(), "cloud");
    expect((await cut).code).toBe("worker_provider_failed");
    await pass(2 * SECOND);
    expect([(await h.list())[0].state, c.machines.size]).toEqual(["ready", 1]);
  });
});

describe("an identity", () => {
  const env = { WORKER_IDENTITY: "from-the-environment" };

  it("comes from the generic resolver if the provider has none", async () => {
    const { h } = await setUp({}, { env });
    const { identity } = await h.access((await h.create()).id);
    expect(identity).toEqual({ kind: "material", contents: "from-the-environment" });
  });

  it("comes only from the provider if it has a resolver", async () => {
    const answers = [(request) => ({ kind: "path", path: JSON.stringify(request) }), throws(), () => PRIVATE_KEY];
    const { h } = await setUp({ resolveSshIdentity: (request) => answers.shift()?.(request) }, { env });
    const { id, leaseId } = await h.create();
    const request = { leaseId, profile: { size: "small" }, keyRef: SSH.keyRef };
    expect(JSON.parse((await h.access(id)).identity.path)).toEqual(request);
    for (const _ of [1, 2]) expect((await refusal(h.access(id))).code).toBe("worker_identity_failed");
  });

  it("is refused for a node, and for a worker that is gone", async () => {
    const { h, c } = await setUp({}, { env });
    c.next("provision", () => ({ leaseId: "n", node: { deviceId: "device" } }));
    const [node, gone] = [await h.create("a"), await h.destroy((await h.create("b")).id)];
    expect(node.state).toBe("ready");
    for (const { id } of [node, gone]) expect((await refusal(h.access(id))).code).toBe("worker_not_ready");
  });
});
