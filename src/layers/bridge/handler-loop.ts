import * as Effect from "effect/Effect";
import { isRecord } from "../../domain/data.js";
import { about, type Diagnostic, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { HookError, HostUnavailable } from "../../domain/errors.js";
import type { Answer, Decision, Handler, Hearing, Rule, Witness } from "../../domain/hooks/rule.js";
import { entryKey } from "../../domain/plugins/enablement.js";
import type { GenerationId, Owner } from "../../domain/plugins/owner.js";
import type { Activity, HookRun, Watch } from "../../services/host/activity.js";
import type { End, Probe } from "../../services/host/telemetry.js";
import { OwnContext } from "./own-context.js";
import { ignoreRejection, isThenable } from "./plugin-call.js";

/**
 * The one loop that runs handlers. It is plain code inside a single Effect, because an Effect and a timer for each
 * handler would cost many times as much.
 */

export interface LoopServices {
  readonly activity: Activity["Type"];
  readonly incident: (diagnostic: Diagnostic, stack?: string) => void;
  readonly redact: (text: string) => string;
  readonly probe: () => Probe | undefined;
  /** What telemetry calls these handlers. */
  readonly kind: "hook" | "policy" | "middleware";
  /** With this, a reload waits for the run, and a handler whose plugin it has stopped all the same counts as failed. */
  readonly hasStopped?: (owner: Owner) => boolean;
}

const STOPPED: Problem = {
  code: "hook_failed",
  message: "The handler was not called, since a reload has stopped its plugin.",
  fix: "Try again once the reload has ended.",
};

type Outcome<Result> = Effect.Effect<Decision<Result>, HookError | HostUnavailable>;

type Hear<Event, Result> = ReturnType<Witness<Event, Result>>;

type Listener = Record<"resolved" | "rejected", (value: unknown) => void>;

class Sequence<Event, Context, Result> implements HookRun {
  private index = -1;
  private soFar: Result | undefined;
  private current: OwnContext | undefined;
  private spare: OwnContext | undefined;
  private listener: Listener | undefined;
  private end: End | undefined;
  private hearing: Hearing<Result> | undefined;
  private onOver: (() => void) | undefined;
  private readonly watch: Watch;
  private readonly probe: Probe | undefined;
  over = false;
  failed = false;

  constructor(
    private readonly rule: Rule<Event, Context, Result>,
    private readonly handlers: ReadonlyArray<Handler<Event, Context>>,
    private readonly event: Event,
    private readonly context: Context,
    private readonly services: LoopServices,
    private readonly hear: Hear<Event, Result> | undefined,
    private readonly done: (outcome: Outcome<Result>) => void,
  ) {
    this.watch = services.activity.watch((why) => (why === "closed" ? this.close() : this.timeOut()), this);
    this.probe = services.probe();
  }

  /** Runs handlers until one has to be waited for, or the decision is made. */
  advance(): void {
    const { rule, event } = this;
    while (!this.over) {
      const handler = this.handlers[++this.index];
      if (!handler) {
        this.finish(Effect.succeed({ result: this.soFar }));
        return;
      }
      this.hearing = undefined;
      try {
        if (handler.options && rule.applies?.(handler.options, event, this.context) === false) continue;
        this.end = this.probe?.begin(this.services.kind, handler.owner.id, handler.label);
        this.current = this.contextFor(handler);
        const given = rule.eventFor ? rule.eventFor(event, this.soFar) : event;
        this.hearing = this.hear?.(handler, given, this.soFar);
        if (this.services.hasStopped?.(handler.owner)) {
          this.fail(handler, STOPPED);
          continue;
        }
        const answer = handler.call(given, this.current as Context);
        if (!isThenable(answer)) this.take(handler, answer);
        else if (rule.run === "sync") this.dropPromise(handler, answer);
        else {
          this.await(handler, answer);
          return;
        }
      } catch (thrown) {
        // Its event may not have been made.
        this.hearing ??= this.hear?.(handler, event, this.soFar);
        this.threw(handler, thrown);
      }
    }
  }

  endFor(generation: GenerationId): Promise<void> | undefined {
    const isOwed = this.handlers.slice(this.index).some(({ owner }) => owner.generation === generation);
    if (!isOwed || !this.services.hasStopped) return undefined;
    return new Promise((resolve) => {
      this.onOver = resolve;
    });
  }

  abandon(reason?: unknown): void {
    if (this.over) return;
    this.over = true;
    this.onOver?.();
    this.watch.stop();
    this.end?.("aborted");
    OwnContext.abort(this.current, reason);
  }

  /** Making a context costs more than all else that is done for a handler, so those that take none share one. */
  private contextFor({ eventOnly }: Handler<Event, Context>): OwnContext {
    if (!eventOnly) return new OwnContext(this.context);
    this.spare ??= new OwnContext(this.context);
    return this.spare;
  }

  private await(handler: Handler<Event, Context>, answer: PromiseLike<unknown>): void {
    this.watch.start(handler.timeoutMs);
    this.listener ??= this.listen();
    Promise.resolve(answer).then(this.listener.resolved, this.listener.rejected);
  }

  /** One listener serves until a handler runs out of time. That handler is left with it, and is no longer heard. */
  private listen(): Listener {
    const heard = (use: (handler: Handler<Event, Context>, value: unknown) => void) => (value: unknown) => {
      const handler = this.handlers[this.index];
      if (this.listener !== listener || this.over || !handler) return;
      try {
        use.call(this, handler, value);
      } catch (thrown) {
        this.threw(handler, thrown);
      }
      this.advance();
    };
    const listener: Listener = { resolved: heard(this.take), rejected: heard(this.threw) };
    return listener;
  }

  private take(handler: Handler<Event, Context>, answer: unknown): void {
    const { merge, strict, ends } = this.rule;
    if (answer !== undefined && (strict || isRecord(answer))) {
      this.soFar = merge ? merge(this.soFar, answer as Result, handler.owner, this.event) : (answer as Result);
      if (this.soFar !== undefined && ends?.(this.soFar)) {
        this.end?.("decided");
        this.hearing?.answered(answer, this.soFar);
        this.finish(Effect.succeed({ result: this.soFar, endedBy: handler.owner.id }));
        return;
      }
    }
    this.end?.("ok");
    this.hearing?.answered(answer, this.soFar);
  }

  private dropPromise(handler: Handler<Event, Context>, answer: PromiseLike<unknown>): void {
    ignoreRejection(answer);
    this.end?.("error");
    const message = "The handler returned a promise, and this hook cannot wait. Its answer is dropped.";
    const problem: Problem = { code: "hook_failed", message, fix: "Make the handler synchronous." };
    this.hearing?.failed(problem);
    this.services.incident(about(handler.owner, "warn", problem, handler.label));
  }

  private threw(handler: Handler<Event, Context>, thrown: unknown): void {
    const { message, location, stack } = handler.owner.explain(thrown);
    const fix = "Mend the plugin, or disable it.";
    this.fail(handler, { code: "hook_failed", message: `The handler failed: ${message}`, fix, location }, stack);
  }

  private timeOut(): void {
    const handler = this.handlers[this.index];
    if (!handler) return;
    const message = `The handler did not answer in ${handler.timeoutMs} ms.`;
    OwnContext.abort(this.current, new DOMException(message, "TimeoutError"));
    this.spare = undefined;
    this.listener = undefined;
    const { owner, timedAs } = handler;
    const setting = owner.hooks.timeouts?.[timedAs] ? ["timeouts", timedAs] : ["timeoutMs"];
    const fix = `Mend the plugin, or raise ${entryKey(owner.id, "hooks", ...setting)}.`;
    this.fail(handler, { code: "hook_timeout", message, fix });
    this.advance();
  }

  private fail({ owner, label }: Handler<Event, Context>, problem: Problem, stack?: string): void {
    this.failed = true;
    this.end?.(problem.code === "hook_timeout" ? "timeout" : "error");
    this.hearing?.failed(problem);
    this.services.incident(about(owner, "error", problem, label), stack);
    if (this.rule.failure === "open") return;
    const message = this.services.redact(problem.message);
    this.finish(Effect.fail(new HookError({ ...problem, message, pluginId: owner.id, hook: label })));
  }

  private close(): void {
    const closed = new HostUnavailable("host_closed");
    this.abandon(closed);
    this.done(Effect.fail(closed));
  }

  private finish(outcome: Outcome<Result>): void {
    this.over = true;
    this.onOver?.();
    this.watch.stop();
    this.done(outcome);
  }
}

const inTurn = <Event, Context, Result>(
  rule: Rule<Event, Context, Result>,
  handlers: ReadonlyArray<Handler<Event, Context>>,
  event: Event,
  context: Context,
  services: LoopServices,
  hear?: Hear<Event, Result>,
): Outcome<Result> =>
  Effect.async((resume) => {
    const sequence = new Sequence(rule, handlers, event, context, services, hear, resume);
    sequence.advance();
    // Preparing for interruption has its cost, and handlers that are all synchronous leave nothing to interrupt.
    return sequence.over ? undefined : Effect.sync(() => sequence.abandon());
  });

/** Each handler is a sequence of one, and all are started before any is waited for. */
const together = <Event, Context, Result>(
  rule: Rule<Event, Context, Result>,
  handlers: ReadonlyArray<Handler<Event, Context>>,
  event: Event,
  context: Context,
  services: LoopServices,
  hear?: Hear<Event, Result>,
): Outcome<Result> =>
  Effect.async((resume) => {
    const outcomes: Effect.Effect<Answer<Result>, HookError | HostUnavailable>[] = [];
    let pending = handlers.length;
    const sequences = handlers.map((handler, index) => {
      const sequence: Sequence<Event, Context, Result> = new Sequence(
        rule,
        [handler],
        event,
        context,
        services,
        hear,
        (outcome) => {
          outcomes[index] = Effect.map(outcome, ({ result }) => ({
            pluginId: handler.owner.id,
            status: sequence.failed ? "error" : result === undefined ? "skipped" : "completed",
            ...(result !== undefined && { result }),
          }));
          if (--pending === 0) resume(Effect.map(Effect.all(outcomes), (answers) => ({ result: undefined, answers })));
        },
      );
      return sequence;
    });
    for (const sequence of sequences) sequence.advance();
    return Effect.sync(() => {
      for (const sequence of sequences) sequence.abandon();
    });
  });

const NO_OPINION = Effect.succeed({ result: undefined });

export const runHandlers: typeof inTurn = (rule, handlers, event, context, services, hear) =>
  handlers.length === 0
    ? NO_OPINION
    : (rule.run === "parallel" ? together : inTurn)(rule, handlers, event, context, services, hear);
