import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Fiber from "effect/Fiber";
import * as FiberRef from "effect/FiberRef";
import * as Layer from "effect/Layer";
import * as Runtime from "effect/Runtime";
import { HostUnavailable } from "../../domain/errors.js";
import type { GenerationId } from "../../domain/plugins/owner.js";
import { Activity, type HoldKind } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { within } from "./deadline.js";
import { type Fork, Wait, Waits } from "./waits.js";

export const DRAIN_MS = 10_000;

type Kind = HoldKind | "background";

interface Work {
  readonly kind: Kind;
  readonly generation?: GenerationId;
  readonly cut?: (why: HostUnavailable) => void;
}

type Selection = (work: Work) => boolean;

class Ledger {
  private readonly open = new Set<Work>();
  private readonly waiters = new Set<() => void>();

  add(work: Work): () => void {
    this.open.add(work);
    return () => {
      if (this.open.delete(work)) for (const look of this.waiters) look();
    };
  }

  count(selected: Selection): number {
    return [...this.open].filter(selected).length;
  }

  isBusy(selected: Selection): boolean {
    for (const work of this.open) if (work.kind !== "socket" && selected(work)) return true;
    return false;
  }

  idle(selected: Selection): Effect.Effect<void> {
    return Effect.async((resume) => {
      const look = (): void => {
        if (this.isBusy(selected)) return;
        this.waiters.delete(look);
        resume(Effect.void);
      };
      this.waiters.add(look);
      look();
      return Effect.sync(() => this.waiters.delete(look));
    });
  }

  cut(selected: Selection, why: "host_closed" | "plugin_unloaded"): void {
    for (const work of [...this.open].filter(selected))
      if (this.open.delete(work)) work.cut?.(new HostUnavailable(why));
    for (const look of this.waiters) look();
  }
}

const everything: Selection = () => true;

export const activityLayer: Layer.Layer<Activity, never, HostConfig> = Layer.scoped(
  Activity,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    // A layer is built uninterruptibly, and a fiber forked from its runtime would be so too.
    const runFork = Runtime.runFork(yield* Effect.runtime<never>());
    const fork: Fork = (effect) => runFork(Effect.interruptible(effect));
    const waits = new Waits(yield* Effect.clock, fork);
    const ledger = new Ledger();
    const admitted = FiberRef.unsafeMake(false);
    const [enter, leave] = [FiberRef.set(admitted, true), FiberRef.set(admitted, false)];
    const retiring = new Set<GenerationId>();
    const watchers = new Set<{ readonly generation: GenerationId; readonly listener: () => void }>();
    let closesAt: number | undefined;
    let suspended = false;

    const now = (): number => waits.clock.unsafeCurrentTimeMillis();
    const drainMs = (): number => config.settings.gateway?.drainTimeoutMs ?? DRAIN_MS;
    const refusal = (): HostUnavailable | undefined =>
      closesAt !== undefined
        ? new HostUnavailable("host_closed")
        : suspended
          ? new HostUnavailable("host_suspended")
          : undefined;

    /** It runs for every call, and `Effect.locally` with `ensuring` takes three times the steps. */
    const asRequest = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
      const release = ledger.add({ kind: "request" });
      return Effect.flatMap(Effect.exit(Effect.zipRight(enter, work)), (exit) => {
        release();
        return Effect.zipRight(leave, exit);
      });
    };

    const admitUnless =
      (refused: typeof refusal) =>
      <A, E, R>(work: Effect.Effect<A, E, R>) =>
        Effect.uninterruptibleMask((restore) =>
          FiberRef.getWith(admitted, (inside): Effect.Effect<A, E | HostUnavailable, R> => {
            if (inside) return restore(work);
            return refused() ?? asRequest(restore(work));
          }),
        );

    const tellOfDrains = (): void => {
      for (const watcher of watchers) {
        if (closesAt === undefined && !retiring.has(watcher.generation)) continue;
        watchers.delete(watcher);
        watcher.listener();
      }
    };
    const beginClosing = Effect.sync(() => {
      closesAt ??= now() + drainMs();
      tellOfDrains();
    });
    const drain = (done: Effect.Effect<void>): Effect.Effect<void> =>
      Effect.suspend(() =>
        Effect.asVoid(within(closesAt === undefined ? drainMs() : Math.max(0, closesAt - now()), done)),
      );
    const drainAndCut = (selected: Selection, why: "host_closed" | "plugin_unloaded"): Effect.Effect<void> =>
      Effect.gen(function* () {
        if (ledger.isBusy(selected)) yield* drain(ledger.idle(selected));
        ledger.cut(selected, why);
      });
    const settle = Effect.gen(function* () {
      yield* beginClosing;
      yield* drainAndCut(everything, "host_closed");
      waits.endAll();
    });
    yield* Effect.addFinalizer(() =>
      Effect.andThen(settle, () => {
        waits.closed = true;
      }),
    );

    return {
      refusal,
      isClosing: () => closesAt !== undefined,
      admit: admitUnless(refusal),
      admitHeld: admitUnless(() => (ledger.isBusy(({ kind }) => kind === "detached") ? undefined : refusal())),
      using: <A, E, R>(generation: GenerationId, work: Effect.Effect<A, E, R>) =>
        Effect.suspend(() => {
          let fiber: Fiber.RuntimeFiber<A, E> | undefined;
          let cutBy: HostUnavailable | undefined;
          const cut = (why: HostUnavailable): void => {
            cutBy = why;
            fiber?.unsafeInterruptAsFork(fiber.id());
          };
          return Effect.fork(Effect.suspend((): Effect.Effect<A, E, R> => (cutBy ? Effect.interrupt : work))).pipe(
            Effect.flatMap((forked) => {
              fiber = forked;
              return Effect.onInterrupt(Fiber.await(forked), () => Fiber.interrupt(forked));
            }),
            Effect.flatMap(
              (exit): Effect.Effect<A, E | HostUnavailable> => (cutBy && Exit.isFailure(exit) ? cutBy : exit),
            ),
            Effect.ensuring(Effect.sync(ledger.add({ kind: "part", generation, cut }))),
          );
        }),
      hold: (kind, generation, cut) => ledger.add({ kind, generation, cut }),
      isBusy: (generation) => ledger.isBusy((work) => work.generation === generation),
      background: (work) =>
        void fork(Effect.ensuring(Effect.ignore(work), Effect.sync(ledger.add({ kind: "background" })))),
      idle: ledger.idle(everything),
      census: () => {
        const count = (kind: Kind): number => ledger.count((work) => work.kind === kind);
        return { request: count("request"), detached: count("detached"), background: count("background") };
      },
      setSuspended: (value) => {
        suspended = value;
      },
      onDrain: (generation, listener) => {
        const watcher = { generation, listener };
        watchers.add(watcher);
        if (closesAt !== undefined || retiring.has(generation)) tellOfDrains();
        return () => void watchers.delete(watcher);
      },
      retire: (generation) =>
        Effect.suspend(() => {
          retiring.add(generation);
          tellOfDrains();
          return drainAndCut((work) => work.generation === generation, "plugin_unloaded");
        }).pipe(Effect.ensuring(Effect.sync(() => retiring.delete(generation)))),
      finishHooks: (generation) =>
        Effect.suspend(() => {
          const ends = [...waits.pending].flatMap(({ run }) => run?.endFor(generation) ?? []);
          return ends.length > 0 ? drain(Effect.asVoid(Effect.promise(() => Promise.all(ends)))) : Effect.void;
        }),
      beginClosing,
      settle,
      drain,
      watch: (expire, run) => new Wait(waits, expire, run),
    };
  }),
);
