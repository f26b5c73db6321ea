import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import type { RunIds } from "../../domain/contract/agent-runtimes.js";
import type { AssistantMessage, Message } from "../../domain/contract/messages.js";
import type { AgentToolResult, AnyAgentTool } from "../../domain/contract/tools.js";
import type { ModelChain, ModelChoice, ModelError, ModelRef } from "../../domain/models/model.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { TurnRequest } from "../../domain/turns/turn.js";
import type { ModelName, Prepared, Run, RunError, RuntimeTerms } from "./runs.js";
import type { Compacted } from "./turns.js";

/** After a `ModelError` the next model may be tried. Any other failure is final. */
export type RuntimeStep<A> = Effect.Effect<A, ModelError | RunError>;

/** What a turn hands to a CLI backend or a harness for one answer. */
export interface Attempt extends Prepared {
  readonly run: Run;
  readonly entry: SessionEntry;
  /** With the turn's own `thinking` and `timeoutMs`. */
  readonly request: TurnRequest;
  /** All that came before the prompt. */
  readonly history: ReadonlyArray<Message>;
  /** The prompt makes no sense without the history. */
  readonly needsHistory: boolean;
  /** With `isFresh`, it begins another message. */
  readonly onDelta: (kind: "text" | "thinking", delta: string, isFresh?: boolean) => void;
  /** Stores the message, runs the one call in it, and stores the result. One at a time. */
  readonly callTool: (asking: AssistantMessage) => Effect.Effect<AgentToolResult, RunError>;
}

export interface Delegated {
  readonly answer: AssistantMessage;
  readonly mediaUrls?: ReadonlyArray<string>;
  /** To be stored with the answer. */
  readonly patch?: Partial<SessionEntry>;
}

/** A CLI backend or a harness, with the model that it is to use. It has a loop of its own. */
export interface Delegate extends RuntimeTerms {
  /** As in "the harness codex". */
  readonly label: string;
  readonly model: ModelName;
  readonly attempt: (attempt: Attempt) => RuntimeStep<Delegated>;
}

/** A stretch of a chain: models that the host's own loop asks, or one that something else does. */
export type Leg = { readonly chain: ModelChain } | { readonly delegate: Delegate };

/** A run that a harness has not yet given back. */
export interface HarnessRun {
  readonly ids: Required<RunIds>;
  readonly tools: () => AnyAgentTool[];
  /** Calls any of the run's tools, for the run's own requester. It rejects once the attempt is over. */
  readonly execute: (name: string) => AnyAgentTool["execute"];
  readonly hasCalled: (toolCallId: unknown) => boolean;
}

/** Decides what carries out each model of a chain: the host's loop, a CLI backend or a harness. It stores no message. */
export class AgentRuntimes extends Context.Tag("chela/AgentRuntimes")<
  AgentRuntimes,
  {
    /** Gives `take` each leg in turn, until one succeeds. `mayFallTo` is asked before each but the first. */
    readonly through: <A>(
      choice: ModelChoice,
      take: (leg: Leg) => RuntimeStep<A>,
      mayFallTo: (next: "chain" | "delegate") => boolean,
    ) => RuntimeStep<A>;
    /** The model that a turn with this choice would begin on, whatever carries it out. */
    readonly modelFor: (choice: ModelChoice) => Effect.Effect<ModelRef, ModelError>;
    /** Answers a question about the session, on its model. It uses no tool, stores nothing, and waits for no turn. */
    readonly askAside: (request: TurnRequest & Session & { readonly runId: string }) => RuntimeStep<string>;
    /** Has the session's CLI backend or harness compact its own thread. Nothing if the host's loop has the session. */
    readonly compact: (session: Session, instructions?: string) => RuntimeStep<Compacted | undefined>;
    readonly harnessRun: (which: RunIds) => HarnessRun | undefined;
  }
>() {}
