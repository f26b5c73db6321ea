import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { connect, gateway } from "../protocol/support.js";
import { refusal, startHost } from "../support/host.js";
import { cloud, pluginOf, profiles, throws } from "./support.js";

it("serves environments.* in OpenClaw's shapes, and lets only an admin create and destroy", async () => {
  const c = cloud();
  const served = await gateway({ plugins: [pluginOf(c.provider)], config: profiles() });
  const admin = await connect(served, { scopes: ["operator.admin"] });
  const writer = await connect(served, { scopes: ["operator.write"] });
  const request = { profileId: "dev", idempotencyKey: "k" };

  expect((await writer.call("environments.create", request)).error.code).toBe("FORBIDDEN");
  expect((await admin.call("environments.create", { ...request, profileId: "no" })).error.code).toBe("INVALID_REQUEST");
  c.next("provision", throws());
  const { error } = await admin.call("environments.create", request);
  expect(error.code).toBe("UNAVAILABLE");
  const { environmentId } = error.details;

  const worker = { profileId: "dev", providerId: "cloud", ageMs: expect.any(Number), attachedSessionIds: [] };
  const row = {
    id: environmentId,
    type: "worker",
    status: "available",
    worker: { ...worker, leaseId: expect.any(String), state: "ready", tunnelStatus: "stopped" },
  };
  expect((await admin.call("environments.create", request)).payload).toEqual(row);
  expect((await writer.call("environments.status", { environmentId })).payload).toEqual(row);
  const listed = ["dev", "other"].map((id) => ({ id, providerId: "cloud" }));
  expect((await writer.call("environments.list")).payload).toEqual({
    environments: [expect.objectContaining({ id: "gateway", type: "local" }), row],
    profiles: listed,
  });
  const projected = await writer.call("environments.list", { projection: "profiles" });
  expect(projected.payload).toEqual({ environments: [], profiles: listed });
  expect((await writer.call("environments.status", { environmentId: "no" })).error.code).toBe("INVALID_REQUEST");

  expect((await writer.call("environments.destroy", { environmentId })).error.code).toBe("FORBIDDEN");
  const { payload } = await admin.call("environments.destroy", { environmentId, force: true });
  expect([payload.status, payload.worker.state, c.machines.size]).toEqual(["unavailable", "destroyed", 0]);
});

it("a host with no workers makes no store, calls no provider, and has nothing inactive", async () => {
  const c = cloud();
  const host = await startHost({ plugins: [pluginOf(c.provider)], config: profiles() });
  expect([await host.workers.list(), await host.diagnostics(), c.names()]).toEqual([[], [], []]);
  expect((await refusal(host.workers.exec("worker:0", "ls -l"))).code).toBe("request_invalid");
  expect(existsSync(join(host.stateDir, "chela.sqlite"))).toBe(false);
});
