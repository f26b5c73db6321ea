import type { HookOptions } from "../contract/hooks.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { Owner } from "../plugins/owner.js";

/** Folds one answer into those before it. Throwing refuses the answer, and counts as the handler's failure. */
export type Merge<Result> = (soFar: Result | undefined, answer: Result, from: Owner) => Result | undefined;

/** How a list of handlers comes to one decision. The engine knows this much of a hook, and never its name. */
export interface Rule<Event, Context, Result> {
  /** `parallel`: all start together. `sequence`: each is awaited in turn. `sync`: in turn, and a promise is dropped. */
  readonly run: "parallel" | "sequence" | "sync";
  /** `open`: a handler that throws or times out is skipped. `closed`: it stops what the hook guards. */
  readonly failure: "open" | "closed";
  /** Per handler, unless the config or the plugin sets another. None means unbounded. */
  readonly timeoutMs?: number;
  /** Sees every answer that is an object, and the original event. Anything else is no opinion, unless `strict`. */
  readonly merge?: (soFar: Result | undefined, answer: Result, from: Owner, event: Event) => Result | undefined;
  /** `merge` sees every answer but `undefined`. */
  readonly strict?: true;
  /** Whether the merged result is final, so that later handlers do not run. */
  readonly ends?: (soFar: Result) => boolean;
  /** What the next handler is given. Without this, each gets the original event. */
  readonly eventFor?: (original: Event, soFar: Result | undefined) => Event;
  /** Whether a handler that was registered with these options wants this event. */
  readonly applies?: (options: HookOptions, event: Event, context: Context) => boolean;
}

export interface Handler<Event, Context> {
  readonly owner: Owner;
  /** What the log calls it, such as `before_tool_call` or `policy no-shell`. */
  readonly label: string;
  readonly timeoutMs: number | undefined;
  /** The key under `hooks.timeouts` by which the operator sets its time limit. */
  readonly timedAs: string;
  readonly options?: HookOptions;
  /** It declares the event as its one parameter, so it need not have a context to itself. */
  readonly eventOnly?: boolean;
  readonly call: (event: Event, context: Context) => unknown;
}

/** Hears how one handler ends. */
export interface Hearing<Result> {
  readonly answered: (answer: unknown, merged: Result | undefined) => void;
  readonly failed: (problem: Problem) => void;
}

/** Watches one run of handlers, for a trace. It is told of them all, then of each one just before it is called. */
export type Witness<Event, Result> = (
  handlers: ReadonlyArray<Handler<never, never>>,
  event: Event,
) => (handler: Handler<never, never>, given: Event, soFar: Result | undefined) => Hearing<Result>;

/** What became of one handler of a parallel hook. */
export interface Answer<Result> {
  readonly pluginId: string;
  readonly status: "completed" | "skipped" | "error";
  readonly result?: Result;
}

export interface Decision<Result> {
  /** The merged answers. Nothing when no handler had an opinion. */
  readonly result: Result | undefined;
  /** The plugin whose answer was final. */
  readonly endedBy?: string;
  /** For a parallel hook, one per handler, in order. */
  readonly answers?: ReadonlyArray<Answer<Result>>;
}

/** The operator's setting for this hook, then for the plugin, then the plugin's own wish, then the hook's default. */
export const budgetOf = (
  { hooks }: Pick<Owner, "hooks">,
  hook: string,
  asked: number | undefined,
  fallback: number | undefined,
): number | undefined =>
  hooks.timeouts?.[hook] ?? hooks.timeoutMs ?? (Number.isFinite(asked) && Number(asked) > 0 ? asked : fallback);

/** A priority that is no number counts as 0, since dropping a guard over it would let calls through. */
export const priorityOf = ({ options }: { readonly options?: HookOptions }): number => Number(options?.priority) || 0;

/** Highest priority first. The sort is stable, so ties keep their order of registration. */
export const byPriority = <H extends { readonly options?: HookOptions }>(
  handlers: ReadonlyArray<H>,
): ReadonlyArray<H> => handlers.toSorted((a, b) => priorityOf(b) - priorityOf(a) || 0);
