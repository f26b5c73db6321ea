import { AsyncResource, createHook, executionAsyncResource } from "node:async_hooks";
import * as Either from "effect/Either";
import { formatLocation } from "../../../../domain/diagnostics/diagnostic.js";
import { nextTurn, setTimeout } from "../../real-time.js";
import type { Frame, FrameReader } from "../frames.js";
import { type Handle, READERS } from "./kinds.js";
import { Origin } from "./origin.js";

export interface OpenHandle extends Handle {
  /** The plugin's line that led to it. */
  readonly frame: Frame;
  readonly resource: object;
}

interface Noted {
  readonly type: string;
  readonly resource: object;
  readonly origin: Origin;
}

const POLL_MS = 10;
/** Closing a socket may set off a timer to connect again. */
const SWEEPS = 3;
/** The steps by which Node itself puts off opening a handle. */
const LEADS = /^(TickObject|Immediate|GETADDRINFOREQWRAP)$/;
const TYPES = Object.keys(READERS);
const REQUESTS_MS = 500;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Work that nothing awaits may open a handle once it has read a file or looked up a name. */
const requestsDone = async (): Promise<void> => {
  const isBusy = (): boolean => process.getActiveResourcesInfo().some((type) => type.includes("Req"));
  await nextTurn();
  for (let waited = 0; waited < REQUESTS_MS && isBusy(); waited++) await sleep(1);
};

/** Finds the handles that a plugin opens while `during` runs. It sees only what descends from that work. */
export class HandleWatch {
  private readonly origins = new WeakMap<object, Origin>();
  private readonly noted = new Map<number | object, Noted>();
  /** False on a runtime whose async hooks are stubs, such as Bun. */
  canSee = false;
  /** A stack for each promise is slow, so it is for the checks that report handles. */
  followsPromises = false;

  constructor(private readonly read: FrameReader) {}

  /** Whatever the plugin leaves open is closed at the end, so that the process can exit. */
  async during<A>(work: () => Promise<A>): Promise<A> {
    const hook = createHook({
      init: (id, type, trigger, resource) => this.note(id, type, trigger, resource),
      destroy: (id) => void this.noted.delete(id),
    });
    // A thread's inner handle does not lead to its `Worker`, and this event does.
    const onThread = (worker: object): void => this.note(worker, "thread", 0, worker);
    const root = new AsyncResource("chela.contracts");
    this.origins.set(root, new Origin(this.read));
    this.canSee = root.runInAsyncScope(executionAsyncResource) === root;
    if (this.canSee) hook.enable();
    process.on("worker", onThread);
    try {
      return await root.runInAsyncScope(work);
    } finally {
      await this.sweep();
      process.off("worker", onThread);
      hook.disable();
    }
  }

  /** What stays open, one handle for each line, once all have had their time to end. */
  async lingering(): Promise<ReadonlyArray<OpenHandle>> {
    await requestsDone();
    let open = this.open();
    for (let waited = 0; open.some(({ patienceMs }) => patienceMs > waited); waited += POLL_MS) {
      await sleep(POLL_MS);
      open = this.open();
      // What has just ended may have begun something else.
      if (open.length === 0) open = await requestsDone().then(() => this.open());
    }
    return [...new Map(open.toReversed().map((handle) => [formatLocation(handle.frame), handle])).values()];
  }

  /** Lets the plugin do what it has put off: its requests end, and each of its short timers has a turn. */
  async letRun(): Promise<void> {
    await requestsDone();
    await sleep(Math.max(0, ...this.open().map(({ dueMs = 0 }) => dueMs)));
    await requestsDone();
  }

  /** Gives the way to ask later what the plugin has opened since, other than timers, and is perhaps waiting on. */
  fromNow(): () => string | undefined {
    const before = new Set(Array.from(this.noted.values(), ({ resource }) => resource));
    return () => this.open().find(({ resource, kind }) => !before.has(resource) && !kind.endsWith("timer"))?.kind;
  }

  async sweep(): Promise<void> {
    for (let round = 0; round < SWEEPS; round++) {
      await nextTurn();
      const open = this.open();
      if (open.length === 0) return;
      // One may have ended with another.
      await Promise.all(open.map(({ close }) => Either.getOrUndefined(Either.try(close))));
    }
  }

  private note(id: number | object, type: string, trigger: number, resource: object): void {
    // A connection that a server accepts is made while no code runs, so only its trigger tells whose it is.
    const parent = this.origins.get(executionAsyncResource()) ?? this.noted.get(trigger)?.origin;
    if (!parent) return;
    const isWorthAStack = Object.hasOwn(READERS, type) || this.followsPromises || LEADS.test(type);
    const origin = isWorthAStack ? new Origin(this.read, parent) : parent;
    this.origins.set(resource, origin);
    if (Object.hasOwn(READERS, type)) this.noted.set(id, { type, resource, origin });
  }

  private open(): ReadonlyArray<OpenHandle> {
    return [...this.noted.values()]
      .sort((a, b) => TYPES.indexOf(a.type) - TYPES.indexOf(b.type))
      .flatMap(({ type, resource, origin }) => {
        const frame = origin.pluginFrame();
        const handle = frame && READERS[type]?.(resource as never, origin.frames());
        return handle ? [{ ...handle, frame, resource }] : [];
      });
  }
}
