import * as Effect from "effect/Effect";
import type {
  AssistantMessage,
  Message,
  ToolCall,
  ToolResultMessage,
  Usage,
  UserMessage,
} from "../../domain/contract/messages.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { ReplyPayload } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ModelChain, ModelChoice, ModelError } from "../../domain/models/model.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Write } from "../../domain/storage/records.js";
import { CUT_SHORT, errorResult, wellFormed } from "../../domain/turns/context.js";
import { addUsage, hostReply, NO_USAGE, textOf, toolCallsOf } from "../../domain/turns/messages.js";
import { resultMessage, storable } from "../../domain/turns/tool-results.js";
import { rewriteFor, rewritten, rewrittenRequest } from "../../domain/turns/transforms.js";
import { SILENCE, TurnError, type TurnRequest, type TurnResult } from "../../domain/turns/turn.js";
import type { HostConfig } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { HookDecisions } from "../../services/plugins/hook-decisions.js";
import type { Plugins } from "../../services/plugins/plugins.js";
import type { AgentRuntimes, Attempt, Delegate, Delegated, Leg } from "../../services/turns/agent-runtimes.js";
import type { Models } from "../../services/turns/models.js";
import type { Prepared, Run, RunError } from "../../services/turns/runs.js";
import type { ContextWindow } from "../context/window.js";
import type { Conversation, WriteOptions } from "./conversation.js";

const MAX_TOOL_ROUNDS = 100;

interface TurnParts {
  readonly config: HostConfig["Type"];
  readonly hooks: HookDecisions["Type"];
  readonly models: Models["Type"];
  readonly plugins: Plugins["Type"];
  readonly reporter: Reporter["Type"];
  readonly runtimes: AgentRuntimes["Type"];
  readonly now: () => number;
}

type Step<A> = Effect.Effect<A, ModelError | RunError>;

export type Outcome = Pick<
  TurnResult,
  "text" | "payloads" | "stopReason" | "provider" | "model" | "usage" | "toolSummary"
>;

/** What is kept of a turn besides its messages. It shares their commits, so that no crash leaves the two at odds. */
export interface Ledger {
  /** Records that the turn has begun, through the `commit` of the user's message. */
  readonly begin: (commit: (also: ReadonlyArray<Write>) => Step<void>) => Step<void>;
  /** Records that the turn has ended well, through `commit` if it has a last message to store. */
  readonly complete: (outcome: Outcome, commit?: (also: ReadonlyArray<Write>) => Step<void>) => Step<void>;
}

const tooManyRounds = (most: number): TurnError =>
  new TurnError({
    code: "turn_tool_rounds",
    message: `The model called tools ${most} times in a row, and gave no answer.`,
    fix: "Send another message to have it go on, or raise agents.defaults.maxToolRounds.",
  });

const counted = (
  { usage, provider: modelProvider, model }: AssistantMessage,
  { inputTokens = 0, outputTokens = 0 }: SessionEntry,
): Partial<SessionEntry> => ({
  inputTokens: inputTokens + usage.input,
  outputTokens: outputTokens + usage.output,
  totalTokens: usage.totalTokens,
  modelProvider,
  model,
});

/** One turn, in the host's own loop or handed to a CLI backend or a harness. Each message is stored before the next step begins. */
export class Turn {
  private readonly answers: AssistantMessage[] = [];
  private readonly toolNames: string[] = [];
  private toolFailures = 0;
  /** The calls of the last answer that have no result yet, and the text of the answer that is still coming. */
  private unanswered: ReadonlyArray<ToolCall> = [];
  private streamed = "";
  /** The conversation before the user's message, once a leg has been taken. */
  private earlier?: ReadonlyArray<Message>;
  private reply: ReplyPayload = {};
  private stopReason = "stop";

  constructor(
    private readonly parts: TurnParts,
    private readonly run: Run,
    private readonly conversation: Conversation,
    private readonly window: ContextWindow,
    private readonly request: TurnRequest,
    private readonly ledger: Ledger,
  ) {}

  play(): Step<void> {
    return Effect.gen(this, function* () {
      const { run, conversation, request } = this;
      if (conversation.entry.messageCount === 0) {
        for (const message of request.history ?? []) if (wellFormed(message)) conversation.show(message);
      }
      const reply = yield* run.answer(request.message);
      if (reply) return yield* this.acceptReply(reply);

      yield* this.parts.runtimes.through(
        yield* this.chooseModel(),
        (leg) => this.take(leg),
        // No text is told twice. The host's loop can go on from the transcript, but any other would begin anew.
        (next) => this.streamed === "" && (next === "chain" || this.answers.length === 0),
      );
    });
  }

  /** After a failure or an abort: keeps the text that had come, and gives each open call a result. */
  closeOff({ code, message }: Problem): Effect.Effect<void> {
    const { conversation, parts } = this;
    const stopReason = code === "turn_aborted" ? "aborted" : "error";
    const partial: AssistantMessage = { ...hostReply(this.streamed, parts.now()), stopReason, errorMessage: message };
    const left: Message[] = this.unanswered.map((call) => errorResult(call, CUT_SHORT, parts.now()));
    this.reply = { text: this.streamed };
    // If these cannot be stored, the next turn makes up the results as it reads the transcript.
    return Effect.ignore(
      Effect.forEach(isText(this.streamed) ? [...left, partial] : left, (last) =>
        conversation.write(last, { isSynthetic: true }),
      ),
    );
  }

  outcome(): Outcome {
    const { text = "", ...rest } = this.reply;
    const said = text.trim() === SILENCE ? "" : text;
    const hasMore = Object.keys(rest).length > 0;
    return {
      text: said,
      payloads: [
        ...this.window.notices,
        ...(isText(said) || hasMore ? [{ ...rest, ...(said && { text: said }) }] : []),
      ],
      stopReason: this.stopReason,
      provider: this.answers.at(-1)?.provider,
      model: this.answers.at(-1)?.model,
      usage: this.answers.reduce((sum: Usage, { usage }) => addUsage(sum, usage), NO_USAGE),
      toolSummary: { calls: this.toolNames.length, failures: this.toolFailures, tools: [...new Set(this.toolNames)] },
    };
  }

  texts(): ReadonlyArray<string> {
    return this.answers.map(textOf).filter(isText);
  }

  private userMessage(text: string): UserMessage {
    const { images = [] } = this.request;
    const content = [...(isText(text) ? [{ type: "text" as const, text }] : []), ...images];
    return { role: "user", content, timestamp: this.parts.now() };
  }

  private begin(shownAs?: Message): Step<void> {
    return this.ledger.begin((also) =>
      this.conversation.write(this.userMessage(this.request.message), { shownAs, also }),
    );
  }

  private acceptReply(given: ReplyPayload): Step<void> {
    return Effect.gen(this, function* () {
      const { role: _role, ...reply } = storable({ ...given, role: "assistant" }) ?? {};
      this.reply = { ...reply, text: isText(given.text) ? given.text : "" };
      this.stopReason = "handled";
      const { text } = this.outcome();
      yield* this.begin();
      if (!text) return yield* this.ledger.complete(this.outcome());
      yield* this.endWith(hostReply(text, this.parts.now()));
      this.run.emit("assistant", { text, delta: text });
    });
  }

  /** A plugin's choice comes before the caller's, and that before the session's. */
  private chooseModel(): Step<ModelChoice> {
    const { message, images, model } = this.request;
    const { entry } = this.run;
    return Effect.map(this.run.chooseModel(message, images), (chosen) => {
      const { providerOverride, modelOverride } =
        [chosen, { modelOverride: model }, entry].find(
          (source: Pick<SessionEntry, "providerOverride" | "modelOverride">) =>
            source.providerOverride ?? source.modelOverride,
        ) ?? chosen;
      return { agentId: entry.agentId, provider: providerOverride, model: modelOverride };
    });
  }

  /** Each leg has prompts and tools of its own. The user's message is stored once, when the first is ready. */
  private take(leg: Leg): Step<void> {
    return Effect.gen(this, function* () {
      const { run, conversation, request, window } = this;
      const isFirst = this.earlier === undefined;
      this.earlier ??= conversation.messages();
      const prepared = yield* run.prepare({
        prompt: request.message,
        messages: this.earlier,
        imagesCount: request.images?.length,
        ...("chain" in leg ? { model: leg.chain[0] } : { model: leg.delegate.model, runtime: leg.delegate }),
      });
      if ("delegate" in leg) yield* window.handOver(leg.delegate.label);
      if (isFirst) yield* this.begin(this.userMessage(prepared.prompt));
      if ("delegate" in leg)
        return yield* this.loop((instruction) => this.delegate(leg.delegate, prepared, instruction));
      const { chain } = leg;
      yield* this.loop(() =>
        Effect.map(
          window.answer(chain, prepared, (fitting, messages) => this.complete(chain, fitting, messages)),
          (answer) => ({ answer }),
        ),
      );
    });
  }

  /** `next` gives one answer. It is told what a plugin wants changed in the last, if one does. */
  private loop(next: (instruction: string | undefined) => Step<Delegated>): Step<void> {
    return Effect.gen(this, function* () {
      const maxRounds = this.parts.config.settings.agents?.defaults?.maxToolRounds ?? MAX_TOOL_ROUNDS;
      let rounds = 0;
      let instruction: string | undefined;
      while (true) {
        const { answer, mediaUrls = [], patch: kept }: Delegated = yield* next(instruction);
        const patch = (entry: SessionEntry): Partial<SessionEntry> => ({ ...counted(answer, entry), ...kept });
        this.answers.push(answer);
        this.reply = { text: textOf(answer), ...(mediaUrls.length > 0 && { mediaUrls: [...mediaUrls] }) };
        this.stopReason = answer.stopReason;
        const isFinal = toolCallsOf(answer).length === 0;
        if (isFinal && !this.parts.hooks.has("before_agent_finalize")) return yield* this.endWith(answer, { patch });
        yield* this.store(answer, patch);
        if (isFinal) {
          instruction = yield* this.run.review(textOf(answer), this.conversation.messages("plain"));
          if (instruction === undefined) return yield* this.ledger.complete(this.outcome());
          this.conversation.show({ role: "user", content: instruction, timestamp: this.parts.now() });
        } else if (++rounds > maxRounds) return yield* tooManyRounds(maxRounds);
        else if (yield* this.callTools()) return;
      }
    });
  }

  private thinking(): string | undefined {
    const { defaults } = this.parts.config.settings.agents ?? {};
    return this.request.thinking ?? this.run.entry.thinkingLevel ?? defaults?.thinkingDefault;
  }

  /** The way to tell one answer as it comes. */
  private teller(): Attempt["onDelta"] {
    let thought = "";
    return (kind, delta, isFresh) => {
      if (kind === "text") this.streamed = (isFresh ? "" : this.streamed) + delta;
      else thought = (isFresh ? "" : thought) + delta;
      this.run.emit(kind === "text" ? "assistant" : kind, { text: kind === "text" ? this.streamed : thought, delta });
    };
  }

  /** A replacement may span two deltas, so with output transforms the text is told only once it is whole. */
  private complete(chain: ModelChain, { systemPrompt, tools }: Prepared, messages: ReadonlyArray<Message>) {
    const { models, plugins } = this.parts;
    const { maxTokens, temperature } = this.request;
    const { agentId, sessionId, sessionKey } = this.run.entry;
    const { registry } = plugins.current();
    const output = rewriteFor(registry, "output");
    const onDelta = this.teller();
    const origin = { agentId, sessionId, sessionKey, runId: this.run.runId };
    const request = { systemPrompt, messages, tools, maxTokens, temperature, thinking: this.thinking(), origin };
    const observer = { onRequest: this.run.onRequest, onDelta: output ? undefined : onDelta };
    return Effect.map(
      models.complete(chain, rewrittenRequest(request, rewriteFor(registry, "input")), observer),
      (raw) => {
        const answer = output ? rewritten(raw, output) : raw;
        if (output && textOf(answer)) onDelta("text", textOf(answer));
        return answer;
      },
    );
  }

  /** A final answer, from a CLI backend or a harness. It calls the host's tools on the way, as it sees fit. */
  private delegate(delegate: Delegate, prepared: Prepared, instruction: string | undefined): Step<Delegated> {
    const { run, conversation, request } = this;
    const onDelta = this.teller();
    const attempt = delegate.attempt({
      ...prepared,
      run,
      entry: conversation.entry,
      request: { ...request, thinking: this.thinking(), ...(instruction !== undefined && { images: [] }) },
      prompt: instruction ?? prepared.prompt,
      history: conversation.messages("plain").slice(0, -1),
      needsHistory: instruction !== undefined || request.history !== undefined,
      onDelta,
      callTool: (asking) => this.callFor(asking),
    });
    return Effect.tap(attempt, ({ answer }) => {
      const [text, told] = [textOf(answer), this.streamed.trim()];
      if (text === "" || told.endsWith(text)) return;
      const goesOn = text.startsWith(this.streamed);
      onDelta("text", goesOn ? text.slice(this.streamed.length) : text, !goesOn);
    });
  }

  private callFor(asking: AssistantMessage): Effect.Effect<AgentToolResult, RunError> {
    return Effect.gen(this, function* () {
      const [call] = toolCallsOf(asking) as [ToolCall];
      const begin = Effect.andThen(this.conversation.write(asking, { also: this.run.usedUpBy("answer") }), () => {
        this.unanswered = [call];
      });
      yield* Effect.uninterruptible(begin);
      const { result, message } = yield* this.call(call);
      yield* this.conversation.write(message, { shownAs: wellFormed(message) });
      return result;
    });
  }

  private store(answer: AssistantMessage, patch: WriteOptions["patch"]): Step<void> {
    return this.conversation.write(answer, { also: this.run.usedUpBy("answer"), patch }).pipe(
      Effect.andThen(() => {
        this.unanswered = toolCallsOf(answer);
        this.streamed = "";
      }),
      Effect.uninterruptible,
    );
  }

  private endWith(last: Message, options?: WriteOptions): Step<void> {
    return this.ledger.complete(this.outcome(), (also) => this.conversation.write(last, { ...options, also }));
  }

  /** Runs the first of the unanswered calls. */
  private call(call: ToolCall): Effect.Effect<{ result: AgentToolResult; message: ToolResultMessage }> {
    this.toolNames.push(call.name);
    return Effect.map(this.run.callTool(call), (result) => {
      if (result.isError) this.toolFailures += 1;
      this.unanswered = this.unanswered.slice(1);
      return { result, message: resultMessage(call, result, this.parts.now()) };
    });
  }

  /** Calls run in the model's order, one at a time. If every one of them asks for it, the turn ends, and this tells so. */
  private callTools(): Step<boolean> {
    return Effect.gen(this, function* () {
      let terminate = true;
      for (const call of this.unanswered) {
        const { result, message } = yield* this.call(call);
        terminate &&= result.terminate === true;
        const options = { shownAs: wellFormed(message) };
        const isLast = terminate && this.unanswered.length === 0;
        yield* isLast ? this.endWith(message, options) : this.conversation.write(message, options);
      }
      return terminate;
    });
  }
}
