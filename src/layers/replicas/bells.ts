import * as Effect from "effect/Effect";
import * as Option from "effect/Option";

/** Waits, by name, for something that the store will show. A ring only hurries them: they also ask every `pollMs`. */
export class Bells {
  private readonly waiting = new Map<string, Set<Effect.Latch>>();

  constructor(private readonly pollMs: number) {}

  /** Without a name, all of them. */
  ring(name?: string): void {
    const rung = name === undefined ? [...this.waiting.values()] : [this.waiting.get(name) ?? []];
    for (const bells of rung) for (const bell of bells) bell.unsafeOpen();
  }

  /** Repeats `look` until it gives something. A ring that comes during a look is not missed. */
  until<A, E, R>(
    name: string,
    look: (isOverdue: boolean) => Effect.Effect<A | undefined, E, R>,
  ): Effect.Effect<A, E, R> {
    return Effect.acquireUseRelease(
      Effect.sync(() => {
        const bell = Effect.unsafeMakeLatch();
        this.waiting.set(name, (this.waiting.get(name) ?? new Set<Effect.Latch>()).add(bell));
        return bell;
      }),
      (bell) =>
        Effect.gen(this, function* () {
          for (let isOverdue = false; ; ) {
            bell.unsafeClose();
            const found = yield* look(isOverdue);
            if (found !== undefined) return found;
            isOverdue = Option.isNone(yield* Effect.timeoutOption(bell.await, this.pollMs));
          }
        }),
      (bell) =>
        Effect.sync(() => {
          const bells = this.waiting.get(name);
          if (bells?.delete(bell) && bells.size === 0) this.waiting.delete(name);
        }),
    );
  }
}
