import * as Either from "effect/Either";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { RunOrigin } from "../plugins/owner.js";

const MAX_DEPTH = 5;

/** For one plugin, under way or waiting. */
const MAX_RUNS = 100;

/** The sessions of the runs that led to a run, from the first down to its own. */
type Lineage = ReadonlyArray<string>;

export interface Ancestry {
  /** How many of the runs above were started by plugins. */
  readonly depth: number;
  readonly sessions: Lineage;
}

/** `known` is the ancestry that the calling run gives its children, if a plugin started that run. */
export const ancestryOf = (origin: RunOrigin | undefined, known: Ancestry | undefined): Ancestry =>
  known ?? { depth: 0, sessions: origin?.sessionKey ? [origin.sessionKey] : [] };

export const descend = (above: Ancestry, sessionKey: string, underWay: number): Either.Either<Ancestry, Problem> => {
  if (above.depth >= MAX_DEPTH) {
    const message = `Runs that start other runs may go ${MAX_DEPTH} deep.`;
    return Either.left({ code: "subagent_limit", message, fix: "Start none from a hook or tool of such a run." });
  }
  if (underWay >= MAX_RUNS) {
    const message = `The plugin has ${MAX_RUNS} runs under way or waiting.`;
    return Either.left({ code: "subagent_limit", message, fix: "Wait for some to end." });
  }
  return Either.right({ depth: above.depth + 1, sessions: [...above.sessions, sessionKey] });
};
