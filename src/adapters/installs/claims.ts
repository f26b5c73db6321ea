import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import * as Either from "effect/Either";

/**
 * A claim is an empty file by which a process tells others what it is using. It lapses with the process. Where that
 * cannot be told, on another machine or after the pid has been reused, it lapses once it has gone unrenewed for its term.
 * No name is used twice, so removing a lapsed claim can never remove a live one.
 */
export interface Claim {
  readonly stands: () => boolean;
  readonly release: () => void;
}

const RENEWALS_PER_TERM = 6;

const machine = (): string => encodeURIComponent(hostname());

export const makeClaim = (dir: string, subject: string, termMs: number): Claim => {
  const file = join(dir, [subject, machine(), process.pid, termMs, randomUUID().slice(0, 8)].join("@"));
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(file, "");
  const renew = (): unknown => Either.try(() => utimesSync(file, new Date(), new Date()));
  const timer = setInterval(renew, termMs / RENEWALS_PER_TERM).unref();
  return {
    stands: () => existsSync(file),
    release: () => {
      clearInterval(timer);
      Either.try(() => rmSync(file));
    },
  };
};

const hasEnded = (pid: number): boolean => {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
};

/** The subject of each claim that stands. Those that have lapsed are removed. */
export const claimedSubjects = (dir: string): ReadonlyArray<string> =>
  readdirSync(dir).flatMap((name) => {
    const [subject = "", where, pid, termMs] = name.split("@");
    const renewedAt = statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const lapsed = Date.now() - renewedAt > Number(termMs) || (where === machine() && hasEnded(Number(pid)));
    if (lapsed) rmSync(join(dir, name), { force: true });
    return lapsed ? [] : [subject];
  });
