import { AsyncResource, createHook, executionAsyncResource } from "node:async_hooks";
import { once } from "node:events";

interface Resource {
  readonly fd?: number;
  readonly unref?: () => void;
}

/** Bun's hooks see no handle, and asking for the resource from one overflows the stack. There, all is waited for. */
const HAS_HOOKS = process.versions.bun === undefined;

/** Node goes on waiting for an open pipe even after a prompt has closed and paused it. */
const waitForInputOnlyWhileRead = (): void => {
  const { stdin } = process;
  const update = () => (stdin.isPaused() && stdin.listenerCount("readable") === 0 ? stdin.unref?.() : stdin.ref?.());
  stdin.on("pause", update).on("resume", update);
  // Input that nobody has asked for is left alone: Bun would wait for it from the moment of a `ref`.
  if (stdin.readableFlowing !== null) update();
};

/**
 * An action may return while its work goes on, so a command lasts until the event loop is empty. But a plugin may
 * have opened a timer, a socket or a child process as it loaded, and with that the loop never empties. This notes all
 * that is opened before the command runs, and all that those things go on to open, so that none of it is waited for.
 */
export class Leftovers {
  /** Made before anything is noted, so that the command descends from no leftover. */
  private readonly commandScope = new AsyncResource("chela.command");
  private readonly noted = new WeakSet<Resource>();
  private readonly open = new Map<number, Resource>();
  private phase: "loading" | "running" | "draining" = "loading";

  constructor() {
    if (!HAS_HOOKS) return;
    createHook({
      init: (id, _type, trigger, resource: Resource) => {
        // A connection that a server accepts is made while no code runs, so only its trigger tells whose it is.
        const inherits = this.has(executionAsyncResource()) || (resource.unref && this.has(this.open.get(trigger)));
        if (this.phase !== "loading" && !inherits) return;
        this.noted.add(resource);
        if (!resource.unref) return;
        this.open.set(id, resource);
        // It is only half built at this point.
        if (this.phase === "draining") queueMicrotask(() => this.release(resource));
      },
      destroy: (id) => this.open.delete(id),
    }).enable();
  }

  /** Resolves once `command`, and all the work that it set off, has ended. A fault in that work sets the exit code. */
  async outlast(command: () => Promise<unknown>): Promise<void> {
    this.phase = "running";
    for (const event of ["uncaughtException", "unhandledRejection"]) {
      process.on(event, () => {
        if (!HAS_HOOKS || !this.has(executionAsyncResource())) process.exitCode ||= 1;
      });
    }
    await this.commandScope.runInAsyncScope(command);
    this.phase = "draining";
    for (const resource of this.open.values()) this.release(resource);
    waitForInputOnlyWhileRead();
    await once(process, "beforeExit");
  }

  /** Standard input is the command's, whoever opened it. */
  private has(resource: Resource | undefined): boolean {
    return resource !== undefined && this.noted.has(resource) && resource.fd !== 0;
  }

  private release(resource: Resource): void {
    if (this.has(resource)) resource.unref?.();
  }
}
