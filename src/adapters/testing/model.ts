import type { ModelAnswer, ModelCall, ModelFunction } from "../model/function-model.js";

/** An `Error` fails the request. */
export type ScriptedAnswer = ModelAnswer | Error | ModelFunction;

/** A list is used up in order. A function answers whenever no listed answer is left. */
export type ModelScript = ReadonlyArray<ScriptedAnswer> | ModelFunction;

export interface ScriptedModel {
  /** What the model has been asked, oldest first. */
  readonly requests: ReadonlyArray<ModelCall>;
  /** Adds answers to the end of the script. */
  say(...answers: ReadonlyArray<ScriptedAnswer>): void;
}

export const scriptedModel = (
  script: ModelScript,
): { readonly model: ScriptedModel; readonly answer: ModelFunction } => {
  const requests: ModelCall[] = [];
  const queue = typeof script === "function" ? [] : [...script];
  const otherwise = typeof script === "function" ? script : undefined;
  return {
    model: { requests, say: (...answers) => void queue.push(...answers) },
    answer: (call, signal) => {
      const nth = requests.push(call);
      const next =
        queue.shift() ??
        otherwise ??
        new Error(`the script has no answer for request ${nth}. Add one with model.say()`);
      if (next instanceof Error) throw next;
      return typeof next === "function" ? next(call, signal) : next;
    },
  };
};
