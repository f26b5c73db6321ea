import type { BeforeToolCallEvent, BeforeToolCallResult } from "../contract/hooks.js";
import { getIn, isRecord, isText, sameData } from "../data.js";
import { type Difference, differences, snapshot } from "./changes.js";
import type { Verdict } from "./step.js";

/** What one handler's answer meant. The loop only merges answers, so each kind of chain has a reading here. */

export interface Finding {
  readonly verdict: Verdict;
  readonly reason?: string;
  readonly fix?: string;
  readonly changes?: ReadonlyArray<Difference>;
  readonly ignored?: ReadonlyArray<Difference>;
  readonly notes?: ReadonlyArray<string>;
  /** It was not shown the changes that stood, and its own have taken their place. */
  readonly replaces?: boolean;
}

/** Called just before a handler, which is handed `given`. What it gives is called with the answer and the merged answers. */
export type Reading<Event, Result> = (
  event: Event,
  soFar: Result | undefined,
  given: Event,
) => (answer: unknown, merged: Result | undefined) => Finding;

type Params = BeforeToolCallEvent["params"];

const verdictOf = (changes: ReadonlyArray<Difference>): Verdict => (changes.length > 0 ? "changed" : "no-decision");

const blockOf = (merged: unknown): Pick<Finding, "verdict" | "reason"> | undefined =>
  isRecord(merged) && merged.block ? { verdict: "blocked", reason: [merged.blockReason].find(isText) } : undefined;

const IN_PLACE = "It changed event.params in place, which has no effect. A handler must return { params }.";
const NO_REMOVAL = "A hook's params are merged over the call's, so it cannot take a key away.";
const SETTLED = "An earlier hook had asked for approval, which settles the params.";
const ASKED_ALREADY = "It asked for approval too, and only the first request is put.";

const gate =
  (
    goesOnWith: (params: Params, answered: Params | undefined) => Params,
  ): Reading<BeforeToolCallEvent, BeforeToolCallResult> =>
  (event, soFar, given) => {
    const [before, handed] = [goesOnWith(event.params, soFar?.params), given.params].map(snapshot);
    return (answer, merged) => {
      const block = blockOf(merged);
      if (block) return block;
      const { params, requireApproval }: BeforeToolCallResult = isRecord(answer) ? answer : {};
      const after = { params: snapshot(goesOnWith(event.params, merged?.params)) };
      const changes = differences({ params: before }, after);
      const ignored = differences({ params: handed }, { params: snapshot({ ...given.params, ...params }) }).filter(
        (tried) => !sameData(tried.after, getIn(after, tried.path)),
      );
      const isTaken = Boolean(params) && params === merged?.params;
      const isRemoval = ignored.every((tried) => tried.after === undefined);
      const why = params && !isTaken ? SETTLED : params && isRemoval ? NO_REMOVAL : IN_PLACE;
      const request = soFar?.requireApproval ? undefined : merged?.requireApproval;
      return {
        verdict: request ? "asked" : verdictOf(changes),
        reason: [request?.title].find(isText),
        changes,
        ignored,
        notes: [...(ignored.length > 0 ? [why] : []), ...(requireApproval && !request ? [ASKED_ALREADY] : [])],
        replaces: isTaken && changes.length > 0 && !sameData(handed, before),
      };
    };
  };

export const policyReading = gate((params, answered) => answered ?? params);

export const toolHookReading = gate((params, answered) => ({ ...params, ...answered }));

export const middlewareReading: Reading<{ readonly result: unknown }, { readonly result: unknown }> = (
  _event,
  _soFar,
  given,
) => {
  const before = { result: snapshot(given.result) };
  return (_answer, merged) => {
    const changes = differences(before, { result: snapshot(merged?.result) });
    return { verdict: verdictOf(changes), changes };
  };
};

/** For any hook: the changes are those to the merged answer. */
export const answerReading =
  <Result>(ends: ((soFar: Result) => boolean) | undefined): Reading<unknown, Result> =>
  (_event, soFar) => {
    const before = snapshot(soFar ?? {});
    return (_answer, merged) => {
      const changes = differences(before, snapshot(merged ?? {}));
      const isFinal = merged !== undefined && ends?.(merged);
      return blockOf(merged) ?? { verdict: isFinal ? "decided" : verdictOf(changes), changes };
    };
  };
