import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Scope from "effect/Scope";
import type { TokenCounts } from "../../domain/contract/messages.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { AgentMessage, ReplyPayload } from "../../domain/contract/values.js";
import { isRecord } from "../../domain/data.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { HostUnavailable } from "../../domain/errors.js";
import { messageOf } from "../../domain/text.js";
import { application } from "../../domain/tools/application.js";
import type { ToolInfo } from "../../domain/tools/call.js";
import { hostReply, NO_USAGE } from "../../domain/turns/messages.js";
import { ABORTED, type RunRequest, TurnError } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { Storage } from "../../services/ports/storage.js";
import { type RunError, Runs } from "../../services/turns/runs.js";
import { onLost } from "../replicas/fence.js";
import { interrupted } from "./inbox.js";

export interface RunOptions extends RunRequest {
  /** The user's new message. */
  readonly prompt: string;
  /** What the application means to call. A plugin may choose another. */
  readonly model: { readonly provider: string; readonly id: string };
  readonly systemPrompt?: string;
  /** The conversation so far, for plugins to read. They expect `{ role, content }`. */
  readonly messages?: ReadonlyArray<AgentMessage>;
}

export interface RunEnding {
  /** The final answer. */
  readonly text?: string;
  /** The whole conversation, for `agent_end`. By default the one given, with the prompt and `text` added. */
  readonly messages?: ReadonlyArray<AgentMessage>;
  readonly usage?: Partial<TokenCounts>;
  /** What the loop failed with. */
  readonly error?: unknown;
}

/** What an application's own loop takes from the plugins, for one turn. */
export interface RunPlan {
  readonly runId: string;
  readonly sessionKey: string;
  /** A plugin has answered. Show this, and call no model. */
  readonly reply?: ReplyPayload;
  readonly model: RunOptions["model"];
  readonly systemPrompt: string;
  /** Send this to the model in place of the user's message, and keep the user's own in the history. */
  readonly prompt: string;
  readonly tools: ReadonlyArray<ToolInfo>;
}

export interface OpenRun extends RunPlan {
  /** A call that is refused or fails gives a result with `isError`, which tells the model why. */
  readonly callTool: (
    name: string,
    args: unknown,
    toolCallId?: string,
  ) => Effect.Effect<AgentToolResult, HostUnavailable | TurnError>;
  /** Put it around each request to the model, for the `model_call_*` hooks. */
  readonly modelCall: <A, E, R>(request: Effect.Effect<A, E, R>) => Effect.Effect<A, E | RunError, R>;
  /** Before accepting a final answer: a plugin's instruction for one more pass, if it has one. */
  readonly review: (text: string) => Effect.Effect<string | undefined, RunError>;
  /** Only the first call counts. A run whose scope closes without one has been aborted. */
  readonly end: (ending?: RunEnding) => Effect.Effect<void, RunError>;
}

type Over = HostUnavailable | TurnError;

const ENDED = { code: "request_invalid", message: "The run has ended.", fix: "Open another." } as const;

const failed = (error: unknown): Problem => ({
  code: "turn_failed",
  message: messageOf(error),
  fix: "See the application.",
});

/**
 * Opens a run for an application that has an agent loop of its own. The run holds its session, and counts as work under
 * way, until the scope closes. The host stores none of its messages.
 */
export const openRun = (
  options: RunOptions,
): Effect.Effect<OpenRun, RunError, Activity | Runs | Scope.Scope | Storage> =>
  Effect.flatMap(Activity, (activity) => activity.admit(open(activity, options)));

const open = Effect.fnUntraced(function* (activity: Activity["Type"], options: RunOptions) {
  const storage = yield* Storage;
  const clock = yield* Effect.clock;
  // What the application calls later is part of this admitted work, so a drain lets it finish.
  const admitted = yield* Effect.runtime<never>();
  let over: Over | undefined;
  const drained = yield* Deferred.make<never, Over>();
  const cut = (why: Over): void => {
    over ??= why;
    Deferred.unsafeDone(drained, Exit.fail(why));
  };
  const lost = yield* Deferred.make<never, Over>();
  const lose = (): void => {
    const why = new TurnError(interrupted());
    cut(why);
    Deferred.unsafeDone(lost, Exit.fail(why));
  };
  yield* Effect.acquireRelease(
    Effect.sync(() => [activity.hold("request", application.generation, cut), onLost(storage, lose)]),
    (releases) => Effect.forEach(releases, Effect.sync),
  );
  const run = yield* Effect.raceFirst((yield* Runs).open(options), drained);
  const { messages: history = [], systemPrompt: base = "" } = options;
  const now = (): number => clock.unsafeCurrentTimeMillis();
  const asked = [...history, { role: "user", content: options.prompt, timestamp: now() }];
  /** Once the session is lost, another replica may begin a turn in it, so what is under way stops too. */
  const whileOpen = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | Over, R> =>
    Effect.suspend((): Effect.Effect<A, E | Over, R> => over ?? (storage.link ? Effect.raceFirst(work, lost) : work));
  const deliver = Effect.suspend(() => {
    const writes = run.usedUpBy("completion");
    return writes.length > 0 ? storage.commit(writes, run.claim) : Effect.void;
  });

  let hasEnded = false;
  const finish = ({ text, messages, usage }: RunEnding, error: Problem | undefined): void => {
    if (hasEnded) return;
    hasEnded = true;
    over ??= new TurnError(ENDED);
    const { cost, totalTokens: _none, ...none } = NO_USAGE;
    const counts = { ...none, ...usage };
    run.end({
      messages: messages ?? [...asked, ...(text ? [hostReply(text, now())] : [])],
      texts: text ? [text] : [],
      usage: usage && {
        ...counts,
        cost,
        totalTokens: Object.values(counts).reduce((sum, count = 0) => sum + count, 0),
      },
      stopReason: error ? (error === ABORTED ? "aborted" : "error") : "stop",
      error,
    });
  };
  yield* Effect.addFinalizer(() => Effect.sync(() => finish({}, ABORTED)));

  const plan = yield* Effect.gen(function* () {
    const { model, prompt } = options;
    const reply = yield* run.answer(prompt);
    if (reply) return { reply, model, prompt, systemPrompt: base, tools: [] };
    const { providerOverride: provider = model.provider, modelOverride: id = model.id } =
      yield* run.chooseModel(prompt);
    return {
      model: { provider, id },
      ...(yield* run.prepare({ prompt, messages: history, model: { provider, id }, base })),
    };
  }).pipe(Effect.tapError((error) => Effect.sync(() => finish({}, problemOf(error)))));

  return {
    runId: run.runId,
    sessionKey: run.entry.sessionKey,
    ...plan,
    callTool: (name, args = {}, id = crypto.randomUUID()) => {
      const given = isRecord(args) ? { arguments: args } : { arguments: {}, unreadable: "args must be an object" };
      return whileOpen(
        Effect.provide(
          Effect.suspend(() => run.callTool({ type: "toolCall", id, name, ...given })),
          admitted,
        ),
      );
    },
    modelCall: (request) =>
      whileOpen(
        Effect.suspend(() => {
          const [began, report] = [now(), run.onRequest(plan.model)];
          return Effect.onExit(request, (exit) =>
            Effect.sync(() =>
              report({ outcome: Exit.isSuccess(exit) ? "completed" : "error", durationMs: now() - began }),
            ),
          );
        }),
      ),
    review: (text) => whileOpen(Effect.suspend(() => run.review(text, [...asked, hostReply(text, now())]))),
    // The application stores the answer, so only its word tells that the injections have reached one.
    end: (ending = {}) =>
      Effect.suspend(() => {
        const error = ending.error === undefined ? undefined : failed(ending.error);
        return Effect.ensuring(
          over || error ? Effect.void : Effect.asVoid(deliver),
          Effect.sync(() => finish(ending, error)),
        );
      }),
  } satisfies OpenRun as OpenRun;
});
