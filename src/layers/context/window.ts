import * as Effect from "effect/Effect";
import type { AssistantMessage, Message } from "../../domain/contract/messages.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import type { ModelChain, ModelError } from "../../domain/models/model.js";
import { toJson } from "../../domain/tools/result.js";
import { budgetFor, CHARS_PER_TOKEN, cutFor, tokensOf } from "../../domain/turns/compaction.js";
import { fitted, paired } from "../../domain/turns/context.js";
import type { TurnResult } from "../../domain/turns/turn.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import type { Prepared, Run, RunError } from "../../services/turns/runs.js";
import type { Conversation } from "../turns/conversation.js";
import { type CompactorNeeds, makeCompactor } from "./compactor.js";

/** For one model call. A provider may refuse what an estimate let through. */
const MAX_COMPACTIONS = 3;

type Step<A> = Effect.Effect<A, ModelError | RunError>;

/** Decides how much of its conversation one turn's model sees. */
export interface ContextWindow {
  /** What plugins have to tell the user of a compaction. */
  readonly notices: ReadonlyArray<ReplyPayload>;
  /** One answer, with compaction first if the request seems too long, and again if the provider says that it is. */
  readonly answer: (
    chain: ModelChain,
    prepared: Prepared,
    complete: (prepared: Prepared, messages: ReadonlyArray<Message>) => Step<AssistantMessage>,
  ) => Step<AssistantMessage>;
  /** Call it once, after the turn's last message is stored and while its session is still held. */
  readonly end: (result: TurnResult) => Effect.Effect<void>;
}

export type WindowNeeds = CompactorNeeds | Reporter;

export const makeWindowOpener: Effect.Effect<
  (run: Run, conversation: Conversation) => Effect.Effect<ContextWindow>,
  never,
  WindowNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const reporter = yield* Reporter;
  const compactor = yield* makeCompactor;

  return (run, conversation) => {
    const notices: ReplyPayload[] = [];

    /** Tells whether there was anything to compact. */
    const compactFirst = (chain: ModelChain, count: number): Step<boolean> => {
      if (count === 0) return Effect.succeed(false);
      run.emit("compaction", { phase: "start" });
      return compactor({ conversation, count, chain, context: run.context }).pipe(
        Effect.onExit((exit) =>
          Effect.sync(() => run.emit("compaction", { phase: "end", completed: exit._tag === "Success" })),
        ),
        Effect.tap((compacted) => notices.push(...compacted.notices.map((text) => ({ text })))),
        Effect.as(true),
      );
    };

    const answer: ContextWindow["answer"] = Effect.fnUntraced(function* (chain, prepared, complete) {
      const budget = budgetFor(chain[0].contextWindow, config.settings.agents?.defaults?.compaction);
      const context = (): ReadonlyArray<Message> => fitted(paired(conversation.messages()), budget.resultChars);
      const compact = Effect.suspend(() => compactFirst(chain, cutFor(conversation.recent(), budget.keepRecent)));

      let messages = context();
      const sinceAnswer = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
      const fixed = (prepared.systemPrompt.length + toJson(prepared.tools).length) / CHARS_PER_TOKEN;
      const size = Math.max(fixed + tokensOf(messages), (conversation.entry.totalTokens ?? 0) + tokensOf(sinceAnswer));
      if (size > budget.limit) {
        yield* Effect.catchTag(compact, "ModelError", ({ code, message, fix }) =>
          Effect.sync(() => reporter.incident({ level: "warn", code, message: `Not compacted: ${message}`, fix })),
        );
        messages = context();
      }
      for (let compactions = 0; ; compactions++) {
        const given = yield* Effect.either(complete(prepared, messages));
        if (given._tag === "Right" || given.left.code !== "model_context_full") return yield* given;
        if (compactions === MAX_COMPACTIONS || !(yield* compact)) return yield* given;
        messages = context();
      }
    });

    return Effect.succeed({ notices, answer, end: () => Effect.void });
  };
});
