import * as Effect from "effect/Effect";
import type { Message } from "../../domain/contract/messages.js";
import type { AgentMessage } from "../../domain/contract/values.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Claim, StorageError, Write } from "../../domain/storage/records.js";
import { summaryMessage } from "../../domain/turns/compaction.js";
import { wellFormed } from "../../domain/turns/context.js";
import { storable } from "../../domain/turns/tool-results.js";
import type { HookDecisions } from "../../services/plugins/hook-decisions.js";
import type { SessionStore } from "../../services/sessions/session-store.js";
import type { RunError } from "../../services/turns/runs.js";

interface Item {
  /** As the model is to see it in this turn, which may differ from what is stored. */
  readonly message: Message;
  /** As it was said, without what plugins put around a prompt. Summaries are made of this. */
  readonly plain: Message;
  /** Its place in the transcript or, if it is not there, that of the next message. */
  readonly position: number;
}

interface ConversationParts {
  readonly store: SessionStore["Type"];
  readonly hooks: HookDecisions["Type"];
  readonly now: () => number;
}

const itemsOf = (messages: ReadonlyArray<AgentMessage>, first: number): Item[] =>
  messages.flatMap((stored, index) => {
    const message = wellFormed(stored);
    return message ? [{ message, plain: message, position: first + index }] : [];
  });

/** What a model knows of a session, kept in step with its transcript. Only the session's holder may have one. */
export class Conversation {
  /** The transcript's length when it was loaded. */
  private readonly start: number;

  private constructor(
    private readonly parts: ConversationParts,
    private readonly claim: Claim,
    public entry: SessionEntry,
    private items: ReadonlyArray<Item>,
  ) {
    this.start = entry.messageCount;
  }

  static load(parts: ConversationParts, entry: SessionEntry, claim: Claim): Effect.Effect<Conversation, StorageError> {
    const from = entry.compaction?.keptFrom ?? 0;
    return Effect.map(
      from < entry.messageCount ? parts.store.messages(entry, from) : Effect.succeed([]),
      (stored) => new Conversation(parts, claim, entry, itemsOf(stored, from)),
    );
  }

  /** With the summary of all before them in front. */
  messages(form: "message" | "plain" = "message"): ReadonlyArray<Message> {
    const { compaction, createdAt } = this.entry;
    return [
      ...(compaction ? [summaryMessage(compaction.summary, createdAt)] : []),
      ...this.items.map((item) => item[form]),
    ];
  }

  /** Those that no summary has taken in. */
  recent(): ReadonlyArray<Message> {
    return this.items.map(({ plain }) => plain);
  }

  /** The last of `messages`: those that have been added since it was loaded. */
  ofThisTurn(): ReadonlyArray<Message> {
    return this.items.filter(({ position }) => position >= this.start).map(({ message }) => message);
  }

  /** Changes the entry, and stores no message. */
  amend(fields: Partial<SessionEntry>): Effect.Effect<void, StorageError> {
    return this.update(() => fields, [], []);
  }

  /** For this turn's model calls alone. */
  show(message: Message, plain = message): void {
    this.items = [...this.items, { message, plain, position: this.entry.messageCount }];
  }

  /** Stores the message as plugins leave it. The model goes on seeing it, or `shownAs`, as it was. */
  write(
    message: Message,
    { shownAs = message, also = [], patch, isSynthetic }: WriteOptions = {},
  ): Effect.Effect<void, RunError> {
    return Effect.gen(this, function* () {
      const kept = yield* this.afterHooks(message, isSynthetic);
      const position = this.entry.messageCount;
      yield* this.update(patch, kept ? [kept] : [], also);
      this.items = [...this.items, { message: shownAs, plain: message, position }];
    }).pipe(Effect.uninterruptible);
  }

  /** Puts `summary` in the place of the first `count` recent messages. */
  compact(summary: string, count: number): Effect.Effect<void, StorageError> {
    const keptFrom = this.items[count]?.position ?? this.entry.messageCount;
    const patch = ({ compaction }: SessionEntry): Partial<SessionEntry> => ({
      compaction: { summary, keptFrom, count: (compaction?.count ?? 0) + 1 },
      totalTokens: undefined,
      memoryFlushAt: undefined,
    });
    return Effect.andThen(this.update(patch, [], []), () => {
      this.items = this.items.slice(count);
    });
  }

  private afterHooks(original: Message, isSynthetic = false): Effect.Effect<AgentMessage | undefined, RunError> {
    const { hooks } = this.parts;
    const { agentId, sessionKey } = this.entry;
    return Effect.gen(function* () {
      // A copy, since a hook may change what it is given.
      let message: AgentMessage = storable({ ...original, details: undefined }) ?? original;
      // A replacement that gives only the content keeps its place in the conversation.
      const { content: _content, details: _details, ...frame } = message;
      const replacedBy = (given?: AgentMessage): AgentMessage =>
        given ? { ...(!given.role && frame), ...given } : message;
      if (original.role === "toolResult") {
        const call = { toolName: original.toolName, toolCallId: original.toolCallId };
        message = { ...message, details: original.details };
        const { result } = yield* hooks.run(
          "tool_result_persist",
          { message, ...call, isSynthetic },
          { agentId, sessionKey, ...call },
        );
        message = replacedBy(result?.message);
      }
      const { result } = yield* hooks.run("before_message_write", { message }, { agentId, sessionKey });
      return result?.block ? undefined : storable(replacedBy(result?.message));
    });
  }

  private update(
    patch: WriteOptions["patch"],
    append: ReadonlyArray<AgentMessage>,
    also: ReadonlyArray<Write>,
  ): Effect.Effect<void, StorageError> {
    const { store, now } = this.parts;
    const change = (entry = this.entry) => ({ entry: { ...entry, ...patch?.(entry), updatedAt: now() }, append, also });
    return Effect.map(store.update(this.entry.sessionKey, change, this.claim), (entry = this.entry) => {
      this.entry = entry;
    });
  }
}

export interface WriteOptions {
  readonly shownAs?: Message;
  /** Committed with it, even if a plugin blocks the message. */
  readonly also?: ReadonlyArray<Write>;
  readonly patch?: (entry: SessionEntry) => Partial<SessionEntry>;
  /** The host made this tool result up. */
  readonly isSynthetic?: boolean;
}
