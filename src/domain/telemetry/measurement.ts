/** `tool` is a whole call, and `execute` the tool's own code within it. */
export type Kind =
  | "tool"
  | "execute"
  | "policy"
  | "hook"
  | "middleware"
  | "route"
  | "method"
  | "command"
  | "service"
  | "load"
  | "reload";

/** `decided`: a handler's answer ended the chain, as a block does. `blocked` and `invalid` are a tool call's. */
export type Outcome = "ok" | "decided" | "blocked" | "invalid" | "error" | "timeout" | "aborted";

export const isFailure = (outcome: Outcome): boolean => outcome === "error" || outcome === "timeout";

/** Whose work is measured. Nothing that a caller sent is ever part of it. */
export interface Subject {
  readonly kind: Kind;
  readonly pluginId: string;
  readonly name: string;
}

export interface SpanIds {
  readonly traceId: string;
  readonly spanId: string;
  readonly parentSpanId: string | undefined;
}

/** A piece of work that has ended. Times are nanoseconds since the epoch. */
export interface Measurement {
  readonly subject: Subject;
  readonly outcome: Outcome;
  readonly began: bigint;
  readonly ended: bigint;
  /** Set when its trace is sampled. */
  readonly span: SpanIds | undefined;
}

/** Policies and middleware go by what the log calls them, which tells their kind already. */
export const spanNameOf = ({ kind, name }: Subject): string =>
  kind === "policy" || kind === "middleware" ? name : `${kind} ${name}`;

export const secondsOf = ({ began, ended }: Measurement): number => Number(ended - began) / 1e9;

export const attributesOf = ({ subject, outcome }: Measurement): Record<string, string> => ({
  "chela.plugin": subject.pluginId,
  "chela.kind": subject.kind,
  "chela.name": subject.name,
  "chela.outcome": outcome,
});

export const DURATION_METRIC = "chela.plugin.duration";

/** In seconds, from a handler that does nothing to a call that waits for a person. */
export const DURATION_BUCKETS = [0.0001, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300];

const MAX_SUBJECTS = 2_000;
const MAX_NAMES = 200;
const MAX_NAME_LENGTH = 128;
const OTHER = "(other)";

/**
 * Gives the subject for a name, and bounds how many there are, since each is a time series for good. A plugin that
 * makes up names as it goes uses up its own share of that kind, and not everyone's.
 */
export const subjectTable = (
  redact: (text: string) => string,
): ((kind: Kind, pluginId: string, name: string) => Subject) => {
  const groups = new Map<string, Map<string, Subject>>();
  let count = 0;
  return (kind, pluginId, name) => {
    const key = `${kind} ${pluginId}`;
    const group = groups.get(key);
    const known = group?.get(name);
    if (known) return known;
    if (count >= MAX_SUBJECTS || (group?.size ?? 0) >= MAX_NAMES) {
      return { kind, pluginId: group ? pluginId : OTHER, name: OTHER };
    }
    const subject = { kind, pluginId, name: redact(name).slice(0, MAX_NAME_LENGTH) };
    groups.set(key, (group ?? new Map<string, Subject>()).set(name, subject));
    count++;
    return subject;
  };
};
