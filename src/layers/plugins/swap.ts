import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { type Original, reasonToRefuse } from "../../domain/registrations/snapshot.js";
import { endsAtStop, holdsResources } from "../../domain/reload/plan.js";
import type { Activity } from "../../services/host/activity.js";
import type { EndReason } from "../../services/host/runner.js";
import type { Plugins } from "../../services/plugins/plugins.js";
import { within } from "../bridge/deadline.js";
import type { LiveSet, Member } from "./live-set.js";
import type { MemberLoader } from "./member.js";

/** The wait has an end, since a service that is starting may itself be waiting for what fired the hook. */
const HOOK_WAIT_MS = 15_000;

interface Handover {
  readonly pluginId: string;
  /** It checks other plugins' tool calls too, so those wait as well. */
  readonly guards: boolean;
  readonly done: Effect.Effect<void>;
  /** Its hooks are called for as long as its own calls drain, since those fire them too. */
  hooks: "called" | "awaited" | "overdue";
}

/**
 * Replaces and removes generations without losing a call. Two generations overlap where they can: the new one takes the
 * new calls while the old one drains. Where the old one holds resources, new calls wait until it has handed them over.
 */
export class Swaps {
  handover: Handover | undefined;
  private readonly stopped = new WeakSet<Owner>();

  constructor(
    private readonly live: LiveSet,
    private readonly activity: Activity["Type"],
    private readonly load: MemberLoader,
  ) {}

  readonly hasStopped = (owner: Owner): boolean => this.stopped.has(owner);

  readonly pauseFor: Plugins["Type"]["pauseFor"] = (handlers, unhurried) => {
    const { handover } = this;
    if (!handover || handover.hooks === "called") return undefined;
    if (!handlers.some(({ owner }) => owner.id === handover.pluginId)) return undefined;
    if (unhurried) return handover.done;
    if (handover.hooks === "overdue") return undefined;
    return Effect.map(within(HOOK_WAIT_MS, handover.done), (ended) => {
      if (Option.isNone(ended)) handover.hooks = "overdue";
    });
  };

  /** Gives the reason if the old code stays. */
  replace(old: Member, next: Member): Effect.Effect<Problem | undefined> {
    return Effect.gen(this, function* () {
      const problem =
        this.reasonToRefuse(next) ??
        (yield* holdsResources(this.live.snapshot, old.plugin.id)
          ? this.handOver(old, next)
          : this.takeOver(old, next));
      yield* problem ? next.close : this.end(old, "restart");
      return problem;
    });
  }

  remove(old: Member): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      const holds = holdsResources(this.live.snapshot, old.plugin.id);
      this.live.remove(old.plugin.id);
      if (holds) yield* Effect.zipRight(this.drainCalls(old), this.drainHooks(old));
      yield* this.end(old, "disable");
    });
  }

  /** For a generation that is no longer in force: it drains, stops and closes. */
  end(member: Member, reason: EndReason): Effect.Effect<void> {
    return Effect.all([this.drainCalls(member), member.life.stop(reason), member.close], { discard: true });
  }

  private reasonToRefuse(member: Member): Problem | undefined {
    return reasonToRefuse(member.plugin, this.live.with(member).outcomes.get(member.plugin.id));
  }

  /** A service that fails to start keeps the new generation out, unless one of the old one's had failed too. */
  private takeOver(old: Member, next: Member): Effect.Effect<Problem | undefined> {
    return Effect.gen(this, function* () {
      const failure = yield* next.life.start(this.live.with(next).registry);
      if (!failure || old.life.hasFailed()) return void this.live.put(next);
      yield* next.close;
      return failure;
    });
  }

  private handOver(old: Member, next: Member): Effect.Effect<Problem | undefined> {
    const loaded = old.outcome.status === "loaded" ? old.outcome : undefined;
    const pause = Effect.sync(() => {
      let resume = (): void => {};
      const done = new Promise<void>((resolve) => {
        resume = resolve;
      });
      const guards = loaded !== undefined && loaded.draft.guards.size > 0;
      const handover: Handover = { pluginId: old.plugin.id, guards, done: Effect.promise(() => done), hooks: "called" };
      this.handover = handover;
      return { handover, resume };
    });
    return Effect.acquireUseRelease(
      pause,
      ({ handover }) =>
        Effect.gen(this, function* () {
          yield* this.drainCalls(old);
          handover.hooks = "awaited";
          yield* this.drainHooks(old);
          const original = loaded && endsAtStop(this.live.snapshot, loaded) ? loaded.original : undefined;
          yield* old.life.stop("restart");
          const failure = yield* this.takeOver(old, next);
          if (failure) yield* original ? this.loadAgain(old, original) : this.startAgain(old);
          return failure;
        }),
      ({ resume }) =>
        Effect.sync(() => {
          this.handover = undefined;
          resume();
        }),
    );
  }

  /** What a generation's clean-ups have closed, only its top-level code and `register` can open again. */
  private loadAgain(old: Member, original: Original): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      // With the old basis, the next reload still sees what has changed.
      const again = { ...(yield* this.load(old.plugin, false, original)), config: old.config };
      if (this.reasonToRefuse(again)) return yield* Effect.zipRight(again.close, this.startAgain(old));
      yield* again.life.start(this.live.with(again).registry);
      this.live.put(again);
      yield* old.close;
    });
  }

  private startAgain({ outcome, life }: Member): Effect.Effect<void> {
    return Effect.map(life.start(this.live.snapshot.registry), () => {
      if (outcome.status === "loaded") this.stopped.delete(outcome.owner);
    });
  }

  private drainCalls({ outcome }: Member): Effect.Effect<void> {
    return outcome.status === "loaded" ? this.activity.retire(outcome.owner.generation) : Effect.void;
  }

  /** After this, none of its handlers is called. */
  private drainHooks({ outcome }: Member): Effect.Effect<void> {
    if (outcome.status !== "loaded") return Effect.void;
    return Effect.map(this.activity.finishHooks(outcome.owner.generation), () => void this.stopped.add(outcome.owner));
  }
}
