/** A lock between processes: `<file>.lock`, which only one can create. */
import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname } from "node:path";
import { asPositiveSafeInteger } from "../coerce/numbers.js";
import { asRecord } from "../coerce/records.js";
import { extractErrorCode } from "../errors/inspect.js";
import { resolveGlobalMap } from "../state/shared.js";
import { computeBackoff } from "../timing/backoff.js";
import { clampTimerTimeoutMs } from "../timing/delays.js";
import { sleep } from "../timing/wait.js";
import { canonicalPathFromExistingAncestor } from "./paths.js";

export const FILE_LOCK_TIMEOUT_ERROR_CODE = "file_lock_timeout";
export const FILE_LOCK_STALE_ERROR_CODE = "file_lock_stale";

export interface FileLockOptions {
  retries: { retries: number; factor: number; minTimeout: number; maxTimeout: number; randomize?: boolean };
  /** A holder keeps its lock fresh. One that has not been touched for this many milliseconds is abandoned. */
  stale: number;
  /** What may be taken over: nothing, any abandoned lock (the default), or only one whose process is known to be gone. */
  staleRecovery?: "fail-closed" | "remove-if-unchanged" | "remove-if-definitely-stale";
  /** Calls that give the same name share the lock. All others wait, in this process too. */
  reentrantOwner?: string;
  /** Throws to keep a lock from being removed. */
  assertResourceUnborrowed?: (targetPath: string) => void;
}

export interface FileLockHandle {
  lockPath: string;
  release(): Promise<void>;
}

interface Holding {
  owner: string | undefined;
  count: number;
  end(): Promise<void>;
}

const HOLDINGS = Symbol.for("chela.file-locks");
const TAKEOVER_MS = 10_000;

const create = (path: string, text: string): Promise<boolean> =>
  writeFile(path, text, { flag: "wx", mode: 0o600 }).then(
    () => true,
    (error) => (extractErrorCode(error) === "EEXIST" ? false : Promise.reject(error)),
  );

const textOf = (path: string): Promise<string | undefined> => readFile(path, "utf8").catch(() => undefined);

const isOlderThan = async (path: string, ms: number): Promise<boolean> =>
  Date.now() - ((await stat(path).catch(() => undefined))?.mtimeMs ?? Date.now()) > ms;

const holderHasDied = async (lockPath: string): Promise<boolean> => {
  try {
    const { pid, host = hostname() } = asRecord(JSON.parse((await textOf(lockPath)) ?? ""));
    if (host === hostname()) process.kill(asPositiveSafeInteger(pid) ?? process.pid, 0);
    return false;
  } catch (error) {
    return extractErrorCode(error) === "ESRCH";
  }
};

/** Under a lock of its own, or the second of two waiters would remove the lock that the first has just taken. */
const removeIf = async (lockPath: string, isAbandoned: () => Promise<boolean>): Promise<void> => {
  const guard = `${lockPath}.takeover`;
  if (await isOlderThan(guard, TAKEOVER_MS)) await rm(guard, { force: true });
  if (!(await create(guard, ""))) return;
  try {
    if (await isAbandoned()) await rm(lockPath, { force: true });
  } finally {
    await rm(guard, { force: true });
  }
};

const failure = (code: string, lockPath: string, what: string): Error =>
  Object.assign(new Error(`${lockPath} ${what}`), { code, lockPath });

export const acquireFileLock = async (filePath: string, options: FileLockOptions): Promise<FileLockHandle> => {
  const { retries, stale, staleRecovery, reentrantOwner: owner } = options;
  await mkdir(dirname(filePath), { recursive: true, mode: 0o700 });
  const target = await canonicalPathFromExistingAncestor(filePath);
  const lockPath = `${target}.lock`;
  const holdings = resolveGlobalMap<string, Holding>(HOLDINGS);
  const text = JSON.stringify({ pid: process.pid, host: hostname(), createdAt: new Date(), id: randomUUID() });
  const isAbandoned = async (): Promise<boolean> =>
    (await holderHasDied(lockPath)) || (staleRecovery !== "remove-if-definitely-stale" && isOlderThan(lockPath, stale));

  const hold = (): Holding => {
    const touch = (): void => void utimes(lockPath, new Date(), new Date()).catch(() => {});
    const timer = setInterval(touch, clampTimerTimeoutMs(stale / 3, 100) ?? 60_000).unref();
    const end = async (): Promise<void> => {
      holdings.delete(lockPath);
      clearInterval(timer);
      options.assertResourceUnborrowed?.(target);
      if ((await textOf(lockPath)) === text) await rm(lockPath, { force: true });
    };
    return { owner, count: 0, end };
  };

  const take = async (): Promise<Holding | undefined> => {
    const held = holdings.get(lockPath);
    if (held) return owner !== undefined && held.owner === owner ? held : undefined;
    if (await create(lockPath, text)) return hold();
    if (!(await isAbandoned())) return undefined;
    if (staleRecovery === "fail-closed") {
      throw failure(FILE_LOCK_STALE_ERROR_CODE, lockPath, "was abandoned. If nothing is using the file, remove it.");
    }
    options.assertResourceUnborrowed?.(target);
    await removeIf(lockPath, isAbandoned);
    return (await create(lockPath, text)) ? hold() : undefined;
  };

  const { minTimeout: initialMs, maxTimeout: maxMs, factor } = retries;
  for (let attempt = 1; ; attempt++) {
    const holding = await take();
    if (holding) {
      holdings.set(lockPath, holding);
      holding.count++;
      let released: Promise<void> | undefined;
      const letGo = async (): Promise<void> => (--holding.count === 0 ? holding.end() : undefined);
      return { lockPath, release: () => (released ??= letGo()) };
    }
    if (!(attempt <= retries.retries)) {
      throw failure(FILE_LOCK_TIMEOUT_ERROR_CODE, lockPath, `was still held after ${attempt} tries. Try again later.`);
    }
    await sleep(computeBackoff({ initialMs, maxMs, factor, jitter: retries.randomize ? 1 : 0 }, attempt));
  }
};

export const withFileLock = async <T>(
  filePath: string,
  options: FileLockOptions,
  run: () => Promise<T>,
): Promise<T> => {
  const lock = await acquireFileLock(filePath, options);
  try {
    return await run();
  } finally {
    await lock.release();
  }
};
