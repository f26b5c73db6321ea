import * as Effect from "effect/Effect";
import type { Invocation } from "./invocation.js";

/** The first signal to stop closes a server in good order. A second ends the process at once. */
export class Signals {
  private readonly stopping = new AbortController();
  readonly stop: AbortSignal = this.stopping.signal;
  onRestart = (): void => {};

  constructor({ terminal }: Invocation) {
    for (const name of ["SIGINT", "SIGTERM"]) {
      process.on(name, () => (this.stop.aborted ? terminal.exit(1) : this.stopping.abort(name)));
    }
    process.on("SIGUSR2", () => this.onRestart());
  }

  /** Gives the signal's name. */
  readonly stopped: Effect.Effect<string> = Effect.async((resume, done) => {
    const tell = (): void => resume(Effect.succeed(String(this.stop.reason)));
    if (this.stop.aborted) tell();
    this.stop.addEventListener("abort", tell, { signal: done });
  });
}
