import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import * as infra from "../../src/adapters/plugin-sdk/infra-runtime.js";
import { getChildLogger, toPinoLikeLogger } from "../../src/adapters/plugin-sdk/runtime-env.js";
import { withTempWorkspace } from "../../src/adapters/plugin-sdk/temp-path.js";
import { fc } from "../support/property.js";
import { put, scratch } from "./media/support.js";
import { makeHost } from "./web/support.js";

afterEach(() => vi.useRealTimers());

describe("a file lock", () => {
  const once = { retries: { retries: 0, factor: 1, minTimeout: 1, maxTimeout: 1 }, stale: 60_000 };
  const patient = { ...once, retries: { ...once.retries, retries: 10_000 } };
  const deadPid = () => spawnSync("true").pid;

  it("lets hosts change a file one at a time, also when all find an abandoned lock", async () => {
    const dir = scratch();
    const path = put(join(dir, "count"), "0");
    put(`${path}.lock`, JSON.stringify({ pid: deadPid() }));
    const add = async () => writeFile(path, String(Number(await readFile(path, "utf8")) + 1));
    await Promise.all(Array.from({ length: 10 }, () => makeHost().run(() => infra.withFileLock(path, patient, add))));
    expect([readFileSync(path, "utf8"), readdirSync(dir)]).toEqual(["10", ["count"]]);
  });

  it("is shared only by calls that name one owner, and ends with the last of them", async () => {
    const path = join(scratch(), "new/file");
    const take = (reentrantOwner?) => infra.acquireFileLock(path, { ...once, reentrantOwner });
    const [outer, inner] = [await take("a"), await take("a")];
    await Promise.all([inner.release(), inner.release()]);
    await expect(take("b")).rejects.toMatchObject({ code: "file_lock_timeout", lockPath: `${path}.lock` });
    await outer.release();
    await (await take()).release();
  });

  it("is taken from a silent holder only as staleRecovery allows", async () => {
    const path = join(scratch(), "file");
    utimesSync(put(`${path}.lock`, JSON.stringify({ pid: process.pid })), 1, 1);
    const take = (staleRecovery?) =>
      infra.withFileLock(path, { ...once, staleRecovery }, async () => "taken").catch(({ code }) => code);
    expect([await take("fail-closed"), await take("remove-if-definitely-stale"), await take()]).toEqual([
      "file_lock_stale",
      "file_lock_timeout",
      "taken",
    ]);
  });
});

describe("a retry", () => {
  const delaysOf = async (options) => {
    const delays: number[] = [];
    const sleep = async (ms) => void delays.push(ms);
    await expect(infra.retryAsync(() => Promise.reject(new Error("down")), { ...options, sleep })).rejects.toThrow(
      "down",
    );
    return delays;
  };

  it("waits twice as long each time, up to its cap", async () => {
    expect(await delaysOf({ attempts: 5, minDelayMs: 100, maxDelayMs: 500 })).toEqual([100, 200, 400, 500]);
    expect(await delaysOf({ shouldRetry: () => false })).toEqual([]);
  });

  it("never comes sooner than it was asked to", () =>
    fc.assert(
      fc.asyncProperty(fc.integer({ min: 1, max: 30_000 }), fc.nat(99), async (asked, percent) => {
        const [delay] = await delaysOf({
          attempts: 2,
          jitter: 1,
          retryAfterMs: () => asked,
          random: () => percent / 100,
        });
        expect(delay).toBeGreaterThanOrEqual(asked);
      }),
    ));

  it.each([
    [false, 3],
    [true, 1],
  ])("of a timeout heeds strictShouldRetry: %s", async (strictShouldRetry, calls) => {
    const call = vi.fn(() => Promise.reject(new Error("timeout")));
    const run = infra.createChannelApiRetryRunner({
      retry: { minDelayMs: 0 },
      shouldRetry: () => false,
      strictShouldRetry,
    });
    await expect(run(call)).rejects.toThrow("timeout");
    expect(call).toHaveBeenCalledTimes(calls);
  });
});

it("waits for a transport until it is ready, or says why it is not", async () => {
  vi.useFakeTimers();
  const wait = (readyAt) =>
    infra
      .waitForTransportReady({
        label: "daemon",
        timeoutMs: 1000,
        runtime: { error: () => {} },
        check: async () => ({ ok: Date.now() >= readyAt, error: "refused" }),
      })
      .catch(({ message }) => message);
  const both = Promise.all([wait(Date.now() + 500), wait(Infinity)]);
  await vi.advanceTimersByTimeAsync(1000);
  expect(await both).toEqual([undefined, "daemon is not ready after 1000 ms (refused)."]);
});

it("keeps a workspace's files in it, and removes it after a failure", async () => {
  const rootDir = scratch();
  const job = withTempWorkspace({ rootDir, prefix: "../job" }, async (workspace) => {
    expect(await infra.readJson(await workspace.writeJson("a.json", [1]))).toEqual([1]);
    await workspace.write("../escape", "");
  });
  await expect(job).rejects.toThrow("plain name");
  expect(readdirSync(rootDir)).toEqual([]);
});

it("tells a missing JSON file from a damaged one, without quoting it", async () => {
  const dir = scratch();
  expect(await infra.readJsonIfExists(join(dir, "none"))).toBeNull();
  const error: any = await infra.readJsonIfExists(put(join(dir, "bad"), "s3cret")).catch((thrown) => thrown);
  expect([error.reason, error.cause]).toEqual(["parse", undefined]);
});

it("writes a pino-like logger's lines to the host's log, from its level up", () => {
  const { run, logs } = makeHost();
  const log = toPinoLikeLogger(getChildLogger({ module: "socket" }), "warn").child({ peer: 1 });
  run(() => [log.info("quiet"), log.warn({ tries: 2 }, "closed")]);
  expect(logs).toEqual([
    { subsystem: "socket", level: "warn", message: "closed", meta: { module: "socket", peer: 1, tries: 2 } },
  ]);
});
