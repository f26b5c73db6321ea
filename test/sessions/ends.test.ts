import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, it } from "vitest";
import { Reloads } from "../../src/services/host/reloads.js";
import { connect, gateway, signal } from "../protocol/support.js";
import { inline } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { bench, KEY } from "./support.js";

const listening = (heard: string[]) => (api: any) => {
  const note = (name: string) => (event: any) => void heard.push(`${name} ${event.reason ?? ""}`.trim());
  for (const hook of ["before_reset", "session_end", "session_start"]) api.on(hook, note(hook));
  api.registerSessionExtension({ namespace: "n", description: "d", cleanup: note("extension") });
  api.registerSessionSchedulerJob({ id: "own", sessionKey: "s", kind: "k", cleanup: note("job") });
  api.registerSessionSchedulerJob({ id: "far", sessionKey: "other", kind: "k", cleanup: note("far job") });
  api.registerRuntimeLifecycle({ id: "l", cleanup: note("lifecycle") });
};

const state = { key: KEY, pluginId: "lab", namespace: "n", value: 1 };

it("resets a session: hooks and clean-ups in order, choices kept, all else erased", async () => {
  const heard: string[] = [];
  const { ask, turn, inject, sent } = await bench(listening(heard));
  const { sessionId } = await turn("OLD");
  await ask("sessions.patch", { key: KEY, label: "Mine" });
  await ask("sessions.pluginPatch", state);
  await inject("STALE");
  heard.length = 0;
  const { entry } = await ask("sessions.reset", { key: KEY, reason: "new" });
  expect(heard).toEqual([
    "before_reset new",
    "session_end new",
    "extension reset",
    "job reset",
    "lifecycle reset",
    "session_start",
  ]);
  expect(entry).toMatchObject({ label: "Mine", messageCount: 0 });
  expect(entry.sessionId).not.toBe(sessionId);
  expect(entry.pluginExtensions).toBeUndefined();
  await turn();
  expect(sent(2)).not.toMatch(/OLD|STALE/);
  await ask("sessions.reset", { key: KEY });
  expect(heard.filter((line) => line.startsWith("job"))).toHaveLength(1);
});

it("deletes a session, aborting its running and waiting turns", async () => {
  const heard: string[] = [];
  const { ask, turn, model } = await bench(listening(heard), { script: [{ text: "a", hold: signal() }] });
  const turns = [turn(), turn()];
  await model.request(1);
  expect(await ask("sessions.delete", { key: KEY })).toMatchObject({ deleted: true });
  expect((await Promise.all(turns)).map(({ status }) => status)).toEqual(["aborted", "aborted"]);
  expect(heard.slice(1)).toEqual(["session_end deleted", "extension delete", "job delete", "lifecycle delete"]);
  expect(await ask("sessions.describe", { key: KEY })).toEqual({ session: null });
  expect(await ask("sessions.delete", { key: KEY })).toMatchObject({ deleted: false });
  expect((await ask("sessions.delete", { key: "main" })).code).toBe("INVALID_REQUEST");
});

it("gives a clean-up 5 s, and goes on past one that hangs or throws", async () => {
  const begun = signal();
  const { ask, pass, logs } = await bench((api) => {
    const hang = ({ reason }) => (reason === "reset" ? new Promise(() => begun.resolve()) : undefined);
    api.registerRuntimeLifecycle({ id: "throws", cleanup: () => Promise.reject(new Error("broken")) });
    api.registerRuntimeLifecycle({ id: "hangs", cleanup: hang });
  });
  const reset = ask("sessions.reset", { key: KEY });
  await begun;
  await pass(5_000);
  expect((await reset).ok).toBe(true);
  expect(JSON.stringify(logs)).toMatch(/broken.*did not finish in 5 s/);
});

it("tells of the end of the sessions that it used at shutdown, and of no other", async () => {
  const first = await bench();
  await first.turn("x", { sessionKey: "idle" });
  const stateDir = first.api.runtime.state.resolveStateDir();
  await first.close();
  const ends: any[] = [];
  const second = await bench((api) => api.on("session_end", (event) => void ends.push(event)), { stateDir });
  await second.turn();
  await second.close();
  expect(ends).toMatchObject([{ sessionKey: KEY, reason: "shutdown", messageCount: 2 }]);
});

it("keeps a plugin's state and injections at a reload, and erases them when it is disabled", async () => {
  const config = join(scratch(), "chela.json");
  const enable = (enabled: boolean) =>
    writeFileSync(config, JSON.stringify({ plugins: { entries: { lab: { enabled } } } }));
  enable(true);
  const heard: string[] = [];
  let api: any;
  const lab = inline("lab", (made) => {
    api = made;
    listening(heard)(made);
  });
  const host = await gateway({ config, plugins: [lab] });
  const { call } = await connect(host);
  const reload = (ids: string[]) =>
    Effect.runPromise(
      Effect.provide(
        Effect.flatMap(Reloads, (one) => one.apply(ids)),
        host.services,
      ) as any,
    );
  const inject = async () =>
    (await api.enqueueNextTurnInjection({ sessionKey: KEY, text: "x", idempotencyKey: "k" })).enqueued;
  const kept = () => api.runtime.agent.session.getSessionEntry({ sessionKey: KEY }).pluginExtensions;
  await call("sessions.create", { key: KEY });
  await call("sessions.pluginPatch", state);
  await inject();

  await reload(["lab"]);
  expect([kept(), await inject()]).toEqual([{ lab: { n: 1 } }, false]);
  enable(false);
  await reload([]);
  enable(true);
  await reload([]);
  expect([kept(), await inject()]).toEqual([undefined, true]);
  expect(heard.filter((line) => line.startsWith("extension"))).toEqual(["extension restart", "extension disable"]);
});

describe("session.reset", () => {
  it("begins anew after idleness, which a heartbeat does not break", async () => {
    const heard: string[] = [];
    const config = { session: { reset: { mode: "idle", idleMinutes: 2 } } };
    const { turn, pass } = await bench(listening(heard), { config });
    const { sessionId } = await turn();
    await pass(100_000);
    expect((await turn("beat", { trigger: "heartbeat" })).sessionId).toBe(sessionId);
    await pass(30_000);
    expect((await turn()).sessionId).not.toBe(sessionId);
    expect(heard).toContain("session_end idle");
  });
});
