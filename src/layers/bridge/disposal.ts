import type { InstanceLifecycle } from "../../domain/contract/sessions.js";
import type { Disposers } from "../../domain/registrations/snapshot.js";

/** The state behind `api.lifecycle`. A signal is made only for a plugin that asks for it. */
export class Disposal implements Disposers {
  private controller: AbortController | undefined;
  private isDisposed = false;
  private readonly callbacks = new Set<() => unknown>();

  forPlugin(): InstanceLifecycle {
    const disposal = this;
    return {
      get signal() {
        disposal.controller ??= new AbortController();
        if (disposal.isDisposed) disposal.controller.abort();
        return disposal.controller.signal;
      },
      onDispose: (dispose) => {
        const callback = (): unknown => dispose();
        this.callbacks.add(callback);
        return () => void this.callbacks.delete(callback);
      },
    };
  }

  isEmpty(): boolean {
    return this.callbacks.size === 0 && !this.controller;
  }

  take(): ReadonlyArray<() => unknown> {
    this.isDisposed = true;
    this.controller?.abort();
    const taken = [...this.callbacks].reverse();
    this.callbacks.clear();
    return taken;
  }

  renew(): void {
    if (this.isDisposed) this.controller = undefined;
    this.isDisposed = false;
  }
}
