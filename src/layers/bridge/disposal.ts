import type { InstanceLifecycle } from "../../domain/contract/sessions.js";
import type { Disposers } from "../../domain/registrations/snapshot.js";
import { LazyAbort } from "./lazy-abort.js";

/** The state behind `api.lifecycle`. A signal is made only for a plugin that asks for it. */
export class Disposal implements Disposers {
  private ending = new LazyAbort();
  private readonly callbacks = new Set<() => unknown>();

  forPlugin(): InstanceLifecycle {
    const disposal = this;
    return {
      get signal() {
        return disposal.ending.signal;
      },
      onDispose: (dispose) => {
        const callback = (): unknown => dispose();
        this.callbacks.add(callback);
        return () => void this.callbacks.delete(callback);
      },
    };
  }

  add(dispose: () => unknown): void {
    this.callbacks.add(dispose);
  }

  isEmpty(): boolean {
    return this.callbacks.size === 0 && !this.ending.hasSignal;
  }

  take(): ReadonlyArray<() => unknown> {
    this.ending.abort();
    const taken = [...this.callbacks].reverse();
    this.callbacks.clear();
    return taken;
  }

  renew(): void {
    if (this.ending.isAborted) this.ending = new LazyAbort();
  }
}
