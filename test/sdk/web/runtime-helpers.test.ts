import { getEventListeners } from "node:events";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { isDiagnosticFlagEnabled } from "../../../src/adapters/plugin-sdk/diagnostic-flags.js";
import * as shared from "../../../src/adapters/plugin-sdk/extension-shared.js";
import * as env from "../../../src/adapters/plugin-sdk/runtime-env.js";
import { makeHost } from "./support.js";

it("logs to the host that is calling", () => {
  const log = env.createSubsystemLogger("acme").child("http");
  const [quiet, verbose] = [makeHost(), makeHost({}, true)];
  quiet.run(() => log.fatal("one", { n: 1 }));
  for (const host of [quiet, verbose]) host.run(() => env.logVerbose("two"));
  expect(quiet.logs).toEqual([{ subsystem: "acme/http", level: "error", message: "one", meta: { n: 1 } }]);
  expect(verbose.logs).toMatchObject([{ level: "debug", message: "two" }]);
  expect([quiet, verbose].map((host) => host.run(() => log.isEnabled("debug")))).toEqual([false, true]);
});

it.each([
  [["Acme.HTTP"], undefined, true],
  [["acme.*"], undefined, true],
  [["acme.http.*"], undefined, true],
  [["acme"], undefined, false],
  [[], "other, acme.http", true],
  [[], "1", true],
  [["*"], "off", false],
])("reads the flags %j with the variable %s", (flags, OPENCLAW_DIAGNOSTICS, enabled) => {
  const host = makeHost({ OPENCLAW_DIAGNOSTICS });
  expect(host.run(() => isDiagnosticFlagEnabled("acme.http", { diagnostics: { flags } }))).toBe(enabled);
});

describe("timers", () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  it("abort after a quiet spell, naming no more of the URL than its origin", () => {
    const url = "https://a.test/?key=hush";
    const { signal, refresh } = shared.buildTimeoutAbortSignal({ timeoutMs: 100, operation: "search", url });
    vi.advanceTimersByTime(90);
    refresh();
    vi.advanceTimersByTime(90);
    expect(signal?.aborted).toBe(false);
    vi.advanceTimersByTime(10);
    expect(String(signal?.reason)).toBe("TimeoutError: search to https://a.test timed out after 100 ms");
  });

  it("pass on the caller's reason, and leave nothing behind", async () => {
    const { signal } = new AbortController();
    shared.buildTimeoutAbortSignal({ timeoutMs: 100, signal }).cleanup();
    expect(getEventListeners(signal, "abort")).toEqual([]);
    const aborted = AbortSignal.abort("why");
    expect(shared.buildTimeoutAbortSignal({ timeoutMs: 100, signal: aborted }).signal?.reason).toBe("why");
    await expect(env.sleep(100, aborted)).rejects.toMatchObject({ name: "AbortError", cause: "why" });
    await env.waitForAbortSignal(aborted);
    expect(vi.getTimerCount()).toBe(0);
  });

  it("do not end a very long sleep at once", async () => {
    const woke = vi.fn();
    env.sleepWithAbort(1e12).then(woke);
    await vi.advanceTimersByTimeAsync(1e9);
    expect(woke).not.toHaveBeenCalled();
    await vi.runAllTimersAsync();
    expect(woke).toHaveBeenCalled();
  });
});

it("backs off up to a limit", () => {
  const policy = { initialMs: 100, maxMs: 500, factor: 2, jitter: 0 };
  expect([1, 2, 3, 4].map((attempt) => env.computeBackoff(policy, attempt))).toEqual([100, 200, 400, 500]);
});

it("formats durations", () => {
  const shown = [5.6, 999.6, 1234, Number.NaN].map((ms) => env.formatDurationPrecise(ms));
  expect(shown).toEqual(["6ms", "1s", "1.23s", "unknown"]);
});

it("parses JSON with the plugin's schema, or gives null", () => {
  expect(["1", '"1"', "{"].map((raw) => shared.safeParseJsonWithSchema(z.number(), raw))).toEqual([1, null, null]);
});

it("finds a plugin's version at any usual depth", () => {
  const require = (id) => (id === "../../package.json" ? { version: "1.2.3" } : JSON.parse(""));
  expect(shared.readPluginPackageVersion({ require })).toBe("1.2.3");
  expect(shared.readPluginPackageVersion({ require, candidates: ["./x.json"] })).toBe("unknown");
});
