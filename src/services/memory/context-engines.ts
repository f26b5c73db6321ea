import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Session } from "../../domain/config/agents.js";
import type {
  CompactParams,
  CompactResult,
  ContextEngineOperation,
  SubagentEndReason,
} from "../../domain/contract/context-engine.js";
import type { AgentHookContext } from "../../domain/contract/hooks.js";
import type { Message } from "../../domain/contract/messages.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { TurnError } from "../../domain/turns/turn.js";

/** What an engine is consulted for: a turn, or a compaction that a user has asked for. */
export interface Occasion {
  readonly entry: () => SessionEntry;
  /** It names the model, once that has been chosen. */
  readonly context: AgentHookContext;
  /** The host's own compaction, for `delegateCompactionToRuntime`. */
  readonly builtIn: (params: CompactParams) => Effect.Effect<CompactResult>;
}

interface AssemblyInput {
  readonly messages: ReadonlyArray<Message>;
  /** The last of `messages`: those of the present turn. */
  readonly turn: ReadonlyArray<Message>;
  readonly prompt: string;
  readonly toolNames: ReadonlyArray<string>;
}

interface Assembly {
  /** Each is well formed, and the present turn is among them. */
  readonly messages: ReadonlyArray<Message>;
  readonly addition: string | undefined;
  /** The size by which the host is to compact first. It is 0 if that is left to the engine. */
  readonly tokens: number;
}

/** The engine's part in one occasion. A step gives nothing if the engine has been set aside, before it or in it. */
export interface Consultation {
  /** Call it first. It fails if the engine requires what the host's loop, or the runtime that is named, cannot do. */
  readonly begin: (operation: ContextEngineOperation, runtime?: string) => Effect.Effect<void, TurnError>;
  readonly ownsCompaction: Effect.Effect<boolean>;
  readonly assemble: (input: AssemblyInput) => Effect.Effect<Assembly | undefined>;
  readonly compact: (
    params: Pick<CompactParams, "currentTokenCount" | "compactionTarget" | "customInstructions">,
  ) => Effect.Effect<CompactResult | undefined>;
  /** Hands over the messages that have been stored since the occasion began. */
  readonly endTurn: (endedWell: boolean) => Effect.Effect<void>;
}

/**
 * The plugin's engine that `plugins.slots.contextEngine` names. One that is missing, throws, hangs or answers badly is
 * reported and set aside until its plugin is reloaded. The built-in way is not an engine here: it is the callers' own.
 */
export class ContextEngines extends Context.Tag("chela/ContextEngines")<
  ContextEngines,
  {
    /** Nothing if the slot is `legacy`. Only the session's holder may call it. */
    readonly consult: (occasion: Occasion) => Effect.Effect<Consultation | undefined, never, Scope.Scope>;
    /** The built-in compaction of a session that an engine is being consulted for. */
    readonly delegate: (params: CompactParams) => Effect.Effect<CompactResult>;
    /** It gives the way to undo that, if the child's run cannot be started. */
    readonly prepareSpawn: (parentKey: string, child: Session) => Effect.Effect<Effect.Effect<void>, TurnError>;
    readonly subagentEnded: (child: Session, reason: SubagentEndReason) => Effect.Effect<void>;
  }
>() {}
