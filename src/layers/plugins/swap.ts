import * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { reasonToRefuse } from "../../domain/registrations/snapshot.js";
import { holdsResources } from "../../domain/reload/plan.js";
import type { Activity } from "../../services/host/activity.js";
import type { EndReason } from "../../services/host/runner.js";
import type { LiveSet, Member } from "./live-set.js";

interface Handover {
  readonly pluginId: string;
  /** It checks other plugins' tool calls too, so those wait as well. */
  readonly guards: boolean;
  readonly done: Effect.Effect<void>;
}

/**
 * Replaces and removes generations without losing a call. Two generations overlap where they can: the new one takes the
 * new calls while the old one drains. Where the old one holds resources, new calls wait until it has handed them over.
 */
export class Swaps {
  handover: Handover | undefined;

  constructor(
    private readonly live: LiveSet,
    private readonly activity: Activity["Type"],
  ) {}

  /** Gives the reason if `old` stays. */
  replace(old: Member, next: Member): Effect.Effect<Problem | undefined> {
    return Effect.gen(this, function* () {
      const outcome = this.live.with(next).outcomes.get(next.plugin.id);
      const problem =
        reasonToRefuse(next.plugin, outcome) ??
        (yield* holdsResources(this.live.snapshot, old.plugin.id)
          ? this.handOver(old, next)
          : this.takeOver(old, next));
      yield* problem ? next.close : this.end(old, "restart");
      return problem;
    });
  }

  remove(old: Member): Effect.Effect<void> {
    return Effect.suspend(() => {
      this.live.remove(old.plugin.id);
      return this.end(old, "disable");
    });
  }

  /** A service that fails to start keeps the old generation in force, unless one of its own had failed too. */
  private takeOver(old: Member, next: Member): Effect.Effect<Problem | undefined> {
    return Effect.gen(this, function* () {
      const failure = yield* next.life.start(this.live.with(next).registry);
      if (!failure || old.life.hasFailed()) return void this.live.put(next);
      yield* next.close;
      yield* old.life.start(this.live.snapshot.registry);
      return failure;
    });
  }

  private handOver(old: Member, next: Member): Effect.Effect<Problem | undefined> {
    const pause = Effect.sync(() => {
      let resume = (): void => {};
      const done = new Promise<void>((resolve) => {
        resume = resolve;
      });
      const guards = old.outcome.status === "loaded" && old.outcome.draft.guards.size > 0;
      this.handover = { pluginId: old.plugin.id, guards, done: Effect.promise(() => done) };
      return resume;
    });
    return Effect.acquireUseRelease(
      pause,
      () => Effect.zipRight(this.stop(old, "restart"), this.takeOver(old, next)),
      (resume) =>
        Effect.sync(() => {
          this.handover = undefined;
          resume();
        }),
    );
  }

  private stop({ outcome, life }: Member, reason: EndReason): Effect.Effect<void> {
    const drained = outcome.status === "loaded" ? this.activity.retire(outcome.owner.generation) : Effect.void;
    return Effect.zipRight(drained, life.stop(reason));
  }

  /** For a generation that is no longer in force: it drains, stops and closes. */
  end(member: Member, reason: EndReason): Effect.Effect<void> {
    return Effect.zipRight(this.stop(member, reason), member.close);
  }
}
