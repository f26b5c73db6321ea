import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { AssistantMessage, Message } from "../../domain/contract/messages.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import { sectionText } from "../../domain/memory/section.js";
import type { ModelChain, ModelError } from "../../domain/models/model.js";
import { toJson } from "../../domain/tools/result.js";
import { budgetFor, CHARS_PER_TOKEN, tokensOf } from "../../domain/turns/compaction.js";
import { fitted, paired } from "../../domain/turns/context.js";
import { textOf } from "../../domain/turns/messages.js";
import { paragraphs } from "../../domain/turns/prompt.js";
import type { RunRequest, TurnResult } from "../../domain/turns/turn.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Memory } from "../../services/memory/memory.js";
import type { Prepared, Run, RunError } from "../../services/turns/runs.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { Conversation } from "../turns/conversation.js";
import { type CompactionJob, type CompactorNeeds, makeCompactorOpener } from "./compactor.js";
import type { FlushNeeds } from "./flush.js";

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
  /** In place of `answer`, for a runtime that makes its own requests. It fails if the context engine forbids that. */
  readonly handOver: (runtime: string) => Effect.Effect<void, RunError>;
  /** Call it once, after the turn's last message is stored and while its session is still held. */
  readonly end: (result: TurnResult) => Effect.Effect<void>;
}

export type WindowNeeds = CompactorNeeds | FlushNeeds | Memory;

/** What a model would be sent now. */
interface View {
  readonly prepared: Prepared;
  readonly messages: ReadonlyArray<Message>;
  readonly tokens: number;
  /** Whether the host is to compact before it sends this. */
  readonly isTooLong: boolean;
}

export const makeWindowOpener: Effect.Effect<
  (run: Run, conversation: Conversation, request: RunRequest) => Effect.Effect<ContextWindow, never, Scope.Scope>,
  never,
  WindowNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const memory = yield* Memory;
  const reporter = yield* Reporter;
  const openCompactor = yield* makeCompactorOpener;
  const clock = yield* Effect.clock;
  const flusher = yield* onFirstUse(
    () => import("./flush.js"),
    ({ makeFlush }) => makeFlush,
  );

  return Effect.fnUntraced(function* (run, conversation, request) {
    const notices: ReplyPayload[] = [];
    const { engine, compact } = yield* openCompactor(conversation, run.context);
    const memoryLines = engine && (yield* memory.watch(run.entry.sessionKey));
    let prompt: string | undefined;

    const viewOf = Effect.fnUntraced(function* ([{ contextWindow }]: ModelChain, prepared: Prepared) {
      const settings = config.settings.agents?.defaults?.compaction;
      const { limit, resultChars } = budgetFor(contextWindow, settings);
      const fixed = (prepared.systemPrompt.length + toJson(prepared.tools).length) / CHARS_PER_TOKEN;
      const isOver = (tokens: number): boolean => settings?.enabled !== false && tokens > limit;
      const whole = conversation.messages();
      prompt ??= textOf(conversation.recent().at(-1) ?? { content: "" });
      const toolNames = prepared.tools.map(({ name }) => name);
      const assembly =
        engine && (yield* engine.assemble({ messages: whole, turn: conversation.ofThisTurn(), prompt, toolNames }));
      const messages = fitted(paired(assembly?.messages ?? whole), resultChars);
      if (assembly) {
        // Where the memory section goes, if anywhere, is the engine's to say.
        const section = sectionText(memoryLines?.() ?? []);
        const rest = section ? prepared.systemPrompt.replace(`\n\n${section}`, "") : prepared.systemPrompt;
        return {
          prepared: { ...prepared, systemPrompt: paragraphs(assembly.addition, rest) },
          messages,
          tokens: fixed + Math.max(tokensOf(messages), assembly.tokens),
          isTooLong: assembly.tokens > 0 && isOver(fixed + assembly.tokens),
        };
      }
      const sinceAnswer = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
      const tokens = Math.max(
        fixed + tokensOf(messages),
        (conversation.entry.totalTokens ?? 0) + tokensOf(sinceAnswer),
      );
      return { prepared, messages, tokens, isTooLong: isOver(tokens) };
    });

    /** Once between two compactions, and only where a person is talking. A message that waits for its answer is left out. */
    const flushIfDue = Effect.fnUntraced(function* (chain: ModelChain, view: View) {
      const { memoryFlushAt, spawnedBy } = conversation.entry;
      const settings = config.settings.agents?.defaults?.compaction;
      const messages = view.messages.slice(0, view.messages.findLastIndex(({ role }) => role !== "user") + 1);
      if (memoryFlushAt !== undefined || spawnedBy || run.context.trigger !== "user" || messages.length === 0) return;
      const holder = settings?.memoryFlush?.enabled === false ? undefined : yield* memory.holder;
      if (!holder?.args[0].flushPlanResolver) return;
      const { contextWindow } = chain[0];
      const { limit } = budgetFor(contextWindow, settings);
      const pressure = { contextWindow, limit, tokens: view.tokens, bytes: () => toJson(conversation.recent()).length };
      const job = { holder, run, request, chain, systemPrompt: view.prepared.systemPrompt, messages, pressure };
      if (yield* (yield* flusher)(job)) yield* conversation.amend({ memoryFlushAt: clock.unsafeCurrentTimeMillis() });
    });

    /** Tells whether anything was compacted. */
    const compactFirst = (job: CompactionJob): Step<boolean> =>
      compact(job, (work) => {
        run.emit("compaction", { phase: "start" });
        return Effect.onExit(work, (exit) => {
          const completed = exit._tag === "Success" && exit.value.compactedCount > 0;
          return Effect.sync(() => run.emit("compaction", { phase: "end", completed }));
        });
      }).pipe(
        Effect.tap((compacted) => notices.push(...compacted.notices.map((text) => ({ text })))),
        Effect.map(({ compactedCount }) => compactedCount > 0),
      );

    const answer: ContextWindow["answer"] = Effect.fnUntraced(function* (chain, prepared, complete) {
      if (engine) yield* engine.begin("agent-run");
      let view: View = yield* viewOf(chain, prepared);
      yield* flushIfDue(chain, view);
      if (view.isTooLong) {
        const compacted = yield* Effect.catchTag(compactFirst({ cause: "size", chain }), "ModelError", (error) => {
          const { code, message, fix } = error;
          reporter.incident({ level: "warn", code, message: `Not compacted: ${message}`, fix });
          return Effect.succeed(false);
        });
        if (compacted) view = yield* viewOf(chain, prepared);
      }
      for (let compactions = 0; ; compactions++) {
        const given = yield* Effect.either(complete(view.prepared, view.messages));
        if (given._tag === "Right" || given.left.code !== "model_context_full") return yield* given;
        if (compactions === MAX_COMPACTIONS || !(yield* compactFirst({ cause: "overflow", chain })))
          return yield* given;
        view = yield* viewOf(chain, prepared);
      }
    });

    return {
      notices,
      answer,
      handOver: (runtime) => engine?.begin("agent-run", runtime) ?? Effect.void,
      end: ({ status, error }) =>
        engine && error?.code !== "context_engine_unsupported" ? engine.endTurn(status === "ok") : Effect.void,
    };
  });
});
