import { expect, it } from "vitest";
import { makeLockouts } from "../../src/domain/gateway/lockouts.js";
import { fc } from "../support/property.js";

const rules = { maxAttempts: 3, windowMs: 10, lockoutMs: 50 };
const failures = fc.array(fc.tuple(fc.constantFrom(..."abcde"), fc.nat(6)), { maxLength: 60, size: "max" });

it("locks a source out just when it has failed too often within the window, whatever others do", () =>
  fc.assert(
    fc.property(failures, (steps) => {
      const lockouts = makeLockouts();
      let [now, lockedUntil, times] = [0, 0, [] as number[]];
      for (const [source, wait] of steps) {
        now += wait;
        lockouts.fail(source, now, rules);
        if (source === "a" && now >= lockedUntil) times = [...times.filter((at) => now - at < rules.windowMs), now];
        if (times.length === rules.maxAttempts) [lockedUntil, times] = [now + rules.lockoutMs, []];
        expect(lockouts.check("a", now, rules).retryAfterMs).toBe(Math.max(0, lockedUntil - now));
      }
    }),
  ));

it("stays within its size, and frees no source early to make room", () =>
  fc.assert(
    fc.property(failures, (steps) => {
      const lockouts = makeLockouts(3);
      for (let attempt = 0; attempt < rules.maxAttempts; attempt++) lockouts.fail("first", 0, rules);
      let now = 0;
      for (const [source, wait] of steps) {
        now += wait;
        lockouts.fail(source, now, rules);
        expect(lockouts.size()).toBeLessThanOrEqual(3);
        if (now < rules.lockoutMs) expect(lockouts.check("first", now, rules).allowed).toBe(false);
      }
    }),
  ));

it("refuses newcomers while it is full of locked-out sources, since it could not count them", () => {
  const lockouts = makeLockouts(1);
  for (const source of ["a", "b"]) lockouts.fail(source, 0, { maxAttempts: 1, lockoutMs: 50 });
  expect([49, 50].map((now) => lockouts.check("c", now).allowed)).toEqual([false, true]);
});
