import * as Either from "effect/Either";
import { describe, expect, it } from "vitest";
import { alertIn, isActiveAt } from "../../src/domain/cron/heartbeat.js";
import { jobFrom, patched } from "../../src/domain/cron/input.js";
import { nextTime } from "../../src/domain/cron/schedule.js";
import { offsetsIn, parseDuration, parseInstant } from "../../src/domain/cron/time.js";
import { fc } from "../support/property.js";
import { after, eventJob, every, HOUR, MINUTE, match, START, turnJob } from "./support.js";

const next = (schedule: any, from: number, id = "j") => nextTime(match, { id, schedule }, from) as number;

const times = (expr: string, tz: string, from: string, count: number) => {
  let at = Date.parse(from);
  return Array.from({ length: count }, () => {
    at = next({ kind: "cron", expr, tz }, at);
    return new Date(at).toISOString().slice(5, 16);
  }).join(" ");
};

describe("daylight saving time", () => {
  // New York: 02:00 becomes 03:00 on 10 March 2030 (07:00Z), and 02:00 becomes 01:00 on 3 November (06:00Z).
  it.each([
    ["a morning job keeps its local time in spring", "0 9 * * *", "2030-03-09", "03-09T14:00 03-10T13:00"],
    ["and in autumn", "0 9 * * *", "2030-11-02", "11-02T13:00 11-03T14:00"],
    ["a skipped time runs at the change", "30 2 * * *", "2030-03-09", "03-09T07:30 03-10T07:00 03-11T06:30"],
    ["two skipped times make one run", "15,45 2 * * *", "2030-03-10", "03-10T07:00 03-11T06:15"],
    ["a repeated time runs once", "30 1 * * *", "2030-11-03", "11-03T05:30 11-04T06:30"],
    ["even one that is at the change", "0 1 * * *", "2030-11-03", "11-03T05:00 11-04T06:00"],
    ["even one that is months away", "30 1 3 11 *", "2030-01-01", "11-03T05:30"],
    ["an hourly job keeps its pace in spring", "30 * * * *", "2030-03-10T06:00Z", "03-10T06:30 03-10T07:30"],
    ["and in autumn", "0 * * * *", "2030-11-03T04:30Z", "11-03T05:00 11-03T06:00 11-03T07:00"],
  ])("%s", (_name, expr, from, expected) =>
    expect(times(expr, "America/New_York", from, expected.split(" ").length)).toBe(expected),
  );

  const zones = fc.constantFrom("America/New_York", "Europe/London", "Australia/Lord_Howe", "Asia/Kathmandu");
  const nearChanges = fc
    .tuple(fc.constantFrom("03-09", "03-30", "04-05", "10-04", "10-26", "11-02"), fc.nat(48 * HOUR))
    .map(([day, ms]) => Date.parse(`2030-${day}`) + ms);

  it("a daily job runs once on each local day, in any zone", () =>
    fc.assert(
      fc.property(zones, nearChanges, fc.nat(4), fc.nat(59), (tz, from, hour, minute) => {
        const schedule = { kind: "cron", expr: `${minute} ${hour} * * *`, tz };
        const day = (at: number) => Math.floor((at + offsetsIn(tz)(at)) / (24 * HOUR));
        const first = next(schedule, from);
        expect(first).toBeGreaterThan(from);
        expect(day(next(schedule, first)) - day(first)).toBe(1);
        expect(next(schedule, first - 1)).toBe(first);
      }),
    ));

  it("a job for every quarter of an hour never waits longer", () =>
    fc.assert(
      fc.property(zones, nearChanges, (tz, from) => {
        const quarter = 15 * MINUTE;
        expect(next({ kind: "cron", expr: "*/15 * * * *", tz }, from)).toBe(from - (from % quarter) + quarter);
      }),
    ));
});

it("an interval keeps to its anchor", () =>
  fc.assert(
    fc.property(fc.integer({ min: 1000, max: 1e9 }), fc.nat(), fc.nat(), (everyMs, anchorMs, since) => {
      const at = next({ kind: "every", everyMs, anchorMs }, anchorMs + since);
      expect((at - anchorMs) % everyMs).toBe(0);
      expect(at - anchorMs - since).toBeGreaterThan(0);
      expect(at - anchorMs - since).toBeLessThanOrEqual(everyMs);
    }),
  ));

it("a stagger puts each of a job's times off by the same part of its window", () =>
  fc.assert(
    fc.property(fc.uuid(), (id) => {
      const schedule = { kind: "cron", expr: "0 * * * *", tz: "UTC", staggerMs: 5 * MINUTE };
      const first = next(schedule, START - 1, id);
      expect(first - START).toBeLessThan(5 * MINUTE);
      expect(next(schedule, first, id)).toBe(first + HOUR);
    }),
  ));

it("durations and times are read strictly", () => {
  expect(["90s", "1h30m", "1.5h", "250ms", "5", "-1m", "1 m", ""].map((text) => parseDuration(text))).toEqual([
    ...[90_000, 90 * MINUTE, 90 * MINUTE, 250],
    ...[undefined, undefined, undefined, undefined],
  ]);
  expect(parseDuration("5", "m")).toBe(5 * MINUTE);
  expect(parseInstant("2030-01-01T00:00")).toBe(START);
  expect(parseInstant("2030-01-01 01:00", "Europe/Paris")).toBe(START);
  expect(parseInstant("2030-11-03T01:30", "America/New_York")).toBe(Date.parse("2030-11-03T05:30Z"));
  for (const text of ["2030-02-30", "2030-13-01", "tomorrow", "2030-03-10T02:30"]) {
    expect(parseInstant(text, "America/New_York"), text).toBeUndefined();
  }
});

describe("a job", () => {
  const read = (input: unknown, before?: any, now = START): any =>
    Either.merge(jobFrom(match, input, { now, freshId: "id", before }));

  it.each([
    [null, "must be an object"],
    [turnJob({ kind: "on-exit", command: "x" }), 'schedule.kind must be "at" or "every" or "cron"'],
    [turnJob(every(HOUR), { payload: { kind: "command", argv: [] } }), "payload.kind must be"],
    [turnJob(every(HOUR), { trigger: { script: "x" } }), "trigger is not supported"],
    [turnJob(every(HOUR), { delivery: { mode: "webhook" } }), "delivery.mode must be"],
    [turnJob(every(HOUR), { sessionTarget: "main" }), 'sessionTarget cannot be "main"'],
    [eventJob(every(HOUR), { sessionTarget: "isolated" }), 'sessionTarget cannot be "isolated"'],
    [turnJob(every(10)), "schedule.everyMs must be"],
    [turnJob(after(-HOUR)), "schedule.at is in the past"],
    [turnJob({ kind: "cron", expr: "61 * * * *" }), "schedule.expr cannot be read"],
    [turnJob({ kind: "cron", expr: "* * *" }), "must have 5 fields"],
    [turnJob({ kind: "cron", expr: "0 0 30 2 *" }), "has no time to come"],
    [turnJob({ kind: "cron", expr: "@daily", tz: "Mars/Base" }), "schedule.tz must be"],
  ])("is refused, with the field's name: %j", (input, message) =>
    expect(read(input)).toMatchObject({ code: "cron_job_invalid", message: expect.stringContaining(message) }),
  );

  it("is made or refused, whatever a field holds", () =>
    fc.assert(
      fc.property(fc.constantFrom("schedule", "payload", "delivery", "sessionTarget"), fc.anything(), (key, value) => {
        const result = read(turnJob(every(HOUR), { [key]: value }));
        expect(result.id ?? result.code).toMatch(/^(id|cron_job_invalid)$/);
      }),
    ));

  it("keeps its next time and what a patch leaves out, and loses what it clears", () => {
    const job = read(
      turnJob(every(HOUR), { payload: { kind: "agentTurn", message: "a", model: "m", thinking: "low" } }),
    );
    const patch = { name: "new", schedule: every(HOUR), payload: { model: null } };
    const edited = read(patched(job, patch), job, START + MINUTE);
    expect(edited).toMatchObject({ name: "new", state: { nextRunAtMs: START + HOUR } });
    expect(edited.payload).toEqual({ kind: "agentTurn", message: "a", thinking: "low" });
  });
});

it("active hours may span midnight, and are in their zone", () => {
  const night = { start: "22:00", end: "06:00", timezone: "Asia/Tokyo" };
  expect([12, 13, 20, 21].map((hour) => isActiveAt(night, START + hour * HOUR))).toEqual([false, true, true, false]);
  expect(isActiveAt({ start: "09:00", end: "10:00" }, START, "Asia/Tokyo")).toBe(true);
  expect(isActiveAt({ start: "00:00", end: "00:00", timezone: "UTC" }, START)).toBe(false);
});

it("HEARTBEAT_OK silences an answer only at its edge, and beside a short remark", () => {
  expect(["HEARTBEAT_OK", "**HEARTBEAT_OK**", "All quiet. HEARTBEAT_OK."].map(alertIn)).toEqual(["", "", ""]);
  expect(alertIn("Not HEARTBEAT_OK at all")).toBe("Not HEARTBEAT_OK at all");
  expect(alertIn(`HEARTBEAT_OK ${"x".repeat(301)}`)).toBe("x".repeat(301));
});
