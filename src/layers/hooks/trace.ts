import type * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { HookOptions } from "../../domain/contract/hooks.js";
import { definedFields } from "../../domain/data.js";
import { locatedMessage, type Problem } from "../../domain/diagnostics/diagnostic.js";
import type { HookError, HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import { type Decision, type Handler, priorityOf, type Rule, type Witness } from "../../domain/hooks/rule.js";
import { counted } from "../../domain/text.js";
import { type Redact, shownChanges, shownText, shownValue, TRACE_LIMITS } from "../../domain/trace/changes.js";
import { answerReading, type Finding, type Reading } from "../../domain/trace/readings.js";
import type { Explained, Stage, TraceStep, Verdict } from "../../domain/trace/step.js";

/** Takes down the steps of a trace. It is imported only when something is to be explained. */

/** A step while it is being taken down. Its data is neither masked nor bounded yet. */
export interface Draft extends Pick<TraceStep, "stage" | "name" | "pluginId" | "priority"> {
  finding: Finding;
  params?: unknown;
  startMs?: number;
  endMs?: number;
}

type Applies = (options: HookOptions) => boolean;

/** The milliseconds since this was made. */
export const stopwatch = (clock: Clock.Clock): (() => number) => {
  const began = clock.unsafeCurrentTimeNanos();
  return () => Number(clock.unsafeCurrentTimeNanos() - began) / 1e6;
};

export const findingOf = (verdict: Verdict, problem: Problem): Finding => ({
  verdict,
  reason: locatedMessage(problem),
  fix: problem.fix,
});

/** The step of a handler that has not run. */
export const draftOf = (
  stage: Stage,
  handler: Handler<never, never>,
  applies: Applies,
  verdict: Verdict = "skipped",
): Draft => ({
  stage,
  name: handler.label,
  pluginId: handler.owner.id,
  priority: stage === "hook" || stage === "observer" ? priorityOf(handler) : undefined,
  finding: { verdict: !handler.options || applies(handler.options) ? verdict : "unmatched" },
});

const addNote = (draft: Draft, note: string): void => {
  draft.finding = { ...draft.finding, notes: [...(draft.finding.notes ?? []), note] };
};

const UNREAD: Finding = { verdict: "ok", notes: ["Its event or its answer could not be read for the trace."] };

/** Hands `keep` a draft for each handler, and fills them in as the handlers run. Reading is outside their times. */
export const witnessOf =
  <Event, Result>(
    stage: Stage,
    reading: Reading<Event, Result>,
    applies: Applies,
    now: () => number,
    keep: (drafts: ReadonlyArray<Draft>) => void,
  ): Witness<Event, Result> =>
  (handlers, event) => {
    const drafts = new Map(handlers.map((handler) => [handler, draftOf(stage, handler, applies)]));
    keep([...drafts.values()]);
    let lastToChange: Draft | undefined;
    return (handler, given, soFar) => {
      const draft = drafts.get(handler) as Draft;
      // A plugin's getter may throw, and being watched must not make a handler fail.
      const read = Either.try(() => reading(event, soFar, given));
      draft.startMs = now();
      return {
        answered: (answer, merged) => {
          draft.endMs = now();
          const found = Either.flatMap(read, (judge) => Either.try(() => judge(answer, merged)));
          draft.finding = Either.getOrElse(found, () => UNREAD);
          if (draft.finding.replaces && lastToChange) {
            addNote(lastToChange, `Its params were replaced by those of "${draft.pluginId}".`);
            addNote(draft, `Its params replace those of "${lastToChange.pluginId}": only the last hook's count.`);
          }
          if (draft.finding.changes?.length) lastToChange = draft;
        },
        failed: (problem) => {
          draft.endMs = now();
          draft.finding = findingOf(problem.code === "hook_timeout" ? "timed-out" : "threw", problem);
        },
      };
    };
  };

const rounded = (ms: number): number => Math.round(ms * 1000) / 1000;

/** The one way out of a draft, so all that a trace holds is masked and bounded. */
export const stepOf = ({ finding, params, startMs, endMs, ...draft }: Draft, redact: Redact): TraceStep => {
  const { verdict, reason, fix, changes = [], ignored = [], notes = [] } = finding;
  const unshown = [changes, ignored].reduce((sum, { length }) => sum + Math.max(0, length - TRACE_LIMITS.changes), 0);
  const remarks = unshown > 0 ? [...notes, `Not shown: ${counted(unshown, "more change")}.`] : notes;
  return definedFields({
    ...draft,
    name: shownText(draft.name, redact, TRACE_LIMITS.valueChars),
    verdict,
    reason: reason && shownText(reason, redact),
    fix: fix && shownText(fix, redact),
    changes: changes.length > 0 ? shownChanges(changes, redact) : undefined,
    ignored: ignored.length > 0 ? shownChanges(ignored, redact) : undefined,
    notes: remarks.length > 0 ? remarks : undefined,
    params: params === undefined ? undefined : shownValue(params, redact),
    ...(startMs !== undefined &&
      endMs !== undefined && { startMs: rounded(startMs), durationMs: rounded(endMs - startMs) }),
  });
};

type Unready = HostUnavailable | RequiredPluginError;

export const explainHook = <Event, Context, Result>(
  rule: Rule<Event, Context, Result>,
  event: Event,
  context: Context,
  redact: Redact,
  run: (witness: Witness<Event, Result>) => Effect.Effect<Decision<Result>, HookError | Unready>,
): Effect.Effect<Explained<Result | undefined, HookError>, Unready> =>
  Effect.clockWith((clock) => {
    let drafts: ReadonlyArray<Draft> = [];
    const applies: Applies = (options) => rule.applies?.(options, event, context) !== false;
    const witness = witnessOf<Event, Result>("hook", answerReading(rule.ends), applies, stopwatch(clock), (all) => {
      drafts = all;
    });
    const trace = (): ReadonlyArray<TraceStep> => drafts.map((draft) => stepOf(draft, redact));
    return Effect.matchEffect(run(witness), {
      onSuccess: ({ result }) => Effect.succeed({ ok: true as const, result, trace: trace() }),
      onFailure: (error) =>
        error._tag === "HookError" ? Effect.succeed({ ok: false as const, error, trace: trace() }) : Effect.fail(error),
    });
  });
