/** What Node's async resources mean: whether one is still open, and how to close it. */
import type { ChildProcess } from "node:child_process";
import type { Server, Socket } from "node:net";
import type { Worker } from "node:worker_threads";
import { clearTimeout } from "../../real-time.js";
import type { Frame } from "../frames.js";

export interface Handle {
  readonly kind: string;
  /** How long it gets to end by itself. */
  readonly patienceMs: number;
  /** The time to a timer's next turn at most, if that is short enough to wait for. */
  readonly dueMs?: number;
  close(): unknown;
}

const BRIEF_MS = 100;
const LONG_MS = 1_000;

interface Resource {
  readonly fd?: number;
  hasRef?(): boolean | undefined;
}

type Timer = NodeJS.Timeout & { readonly _repeat: number | null; readonly _idleTimeout: number };

/** Nothing for a resource that has ended, or is no leak. */
type Reader = (resource: never, frames: ReadonlyArray<Frame>) => Handle | undefined;

/** Node gives a hook its inner handle, which keeps the public object under a symbol. */
const ownerOf = <Owner>(resource: object): Partial<Owner> => {
  const key = Object.getOwnPropertySymbols(resource).find(({ description }) => description === "owner_symbol");
  return (key && Reflect.get(resource, key)) || {};
};

const timer = (resource: Timer, frames: ReadonlyArray<Frame>): Handle | undefined => {
  const setter = frames.find(({ file }) => !/^node:(internal\/)?(async_hooks|timers)/.test(file));
  const isFaint = !resource._repeat && !resource.hasRef();
  // The time limits and housekeeping of sockets, signals and pools.
  if (isFaint ? setter?.whose !== "plugin" : !resource.hasRef() && setter?.whose === "node") return undefined;
  const dueMs = resource._idleTimeout <= LONG_MS ? resource._idleTimeout : 0;
  return {
    kind: resource._repeat ? "an interval timer" : "a timer",
    patienceMs: BRIEF_MS + (resource._repeat ? 0 : dueMs),
    dueMs,
    close: () => clearTimeout(resource),
  };
};

const socket = (resource: Resource, frames: ReadonlyArray<Frame>): Handle | undefined => {
  const owner = ownerOf<Socket>(resource);
  // Standard output is opened by whoever first prints.
  const isStandard = resource.fd !== undefined && resource.fd >= 0 && resource.fd <= 2;
  const isPooled = !resource.hasRef?.() && frames.some(({ file }) => /_http_agent|undici/.test(file));
  if (owner.destroyed !== false || isStandard || isPooled) return undefined;
  return { kind: "a socket", patienceMs: LONG_MS, close: () => owner.destroy?.() };
};

const server = (resource: Resource): Handle | undefined => {
  const owner = ownerOf<Server>(resource);
  return owner.listening ? { kind: "a server", patienceMs: BRIEF_MS, close: () => owner.close?.() } : undefined;
};

const child = (resource: Resource): Handle | undefined => {
  const owner = ownerOf<ChildProcess>(resource);
  if (owner.pid === undefined || owner.exitCode !== null || owner.signalCode !== null) return undefined;
  return {
    kind: "a child process",
    patienceMs: (owner.killed ? 3 : 1) * LONG_MS,
    close: () => owner.kill?.("SIGKILL"),
  };
};

const closedBy =
  (kind: string, method: "close" | "stop") =>
  (resource: { close?(): void }): Handle => {
    const owner = ownerOf<Record<typeof method, () => void>>(resource);
    return { kind, patienceMs: BRIEF_MS, close: () => (owner[method] ? owner[method]() : resource.close?.()) };
  };

const thread = (worker: Worker): Handle | undefined =>
  worker.threadId < 0 ? undefined : { kind: "a worker thread", patienceMs: LONG_MS, close: () => worker.terminate() };

/** By async type. Of several that one line opened, such as a process and its pipes, the first here is named. */
export const READERS: Readonly<Record<string, Reader>> = {
  PROCESSWRAP: child,
  thread,
  TCPSERVERWRAP: server,
  PIPESERVERWRAP: server,
  TCPWRAP: socket,
  PIPEWRAP: socket,
  UDPWRAP: closedBy("a UDP socket", "close"),
  FSEVENTWRAP: closedBy("a file watcher", "close"),
  STATWATCHER: closedBy("a file watcher", "stop"),
  Timeout: timer,
};
