import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { PromptSurface } from "../../domain/contract/commands.js";
import type { AgentHookContext, ModelOverride } from "../../domain/contract/hooks.js";
import type { ToolCall, Usage } from "../../domain/contract/messages.js";
import type { AgentToolResult, ImageContent, MiddlewareRuntime } from "../../domain/contract/tools.js";
import type { AgentMessage, ReplyPayload } from "../../domain/contract/values.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { HookError, HostUnavailable, InvalidToolCall, RequiredPluginError } from "../../domain/errors.js";
import type { CallReport, Model } from "../../domain/models/model.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Claim, StorageError, Write } from "../../domain/storage/records.js";
import type { Caller, ToolInfo } from "../../domain/tools/call.js";
import type { RunRequest, TurnError } from "../../domain/turns/turn.js";

export type RunError = HookError | HostUnavailable | InvalidToolCall | RequiredPluginError | StorageError | TurnError;

export type ModelName = Pick<Model, "provider" | "id"> & Partial<Pick<Model, "api" | "contextWindow">>;

export interface Prepared {
  readonly systemPrompt: string;
  /** The user's text, with what plugins put around it. It is for the model, and not for the transcript. */
  readonly prompt: string;
  readonly tools: ReadonlyArray<ToolInfo>;
}

/** How a run differs when a CLI backend or a harness carries it out. */
export interface RuntimeTerms {
  /** Whose guidance it gets, if not that of the host's own loop. */
  readonly surface?: PromptSurface;
  /** Whose result middleware its tool calls pass, likewise. */
  readonly middleware?: MiddlewareRuntime;
  /** False if it has no way to call the host's tools. */
  readonly takesTools: boolean;
}

interface Ending {
  readonly messages: ReadonlyArray<AgentMessage>;
  /** The texts of this run's answers. */
  readonly texts: ReadonlyArray<string>;
  readonly usage?: Usage;
  readonly stopReason: string;
  readonly error?: Problem;
}

/** Plugins' part in one turn, step by step and in this order. Whoever owns the loop calls the model in between. */
export interface Run {
  readonly runId: string;
  /** As it was when the run got its session. */
  readonly entry: SessionEntry;
  readonly claim: Claim;
  readonly context: AgentHookContext;
  readonly caller: Caller;
  readonly emit: (stream: string, data: Record<string, unknown>) => void;
  /** A plugin's own answer, in place of a model's. */
  readonly answer: (prompt: string) => Effect.Effect<ReplyPayload | undefined, RunError>;
  readonly chooseModel: (
    prompt: string,
    images?: ReadonlyArray<ImageContent>,
  ) => Effect.Effect<ModelOverride, RunError>;
  /**
   * It fails with `turn_blocked` if a plugin refuses the run. `base` is the application's own system prompt. Call it again
   * if the run falls back to another runtime.
   */
  readonly prepare: (input: {
    readonly prompt: string;
    readonly messages: ReadonlyArray<AgentMessage>;
    readonly model: ModelName;
    readonly imagesCount?: number;
    readonly base?: string;
    readonly runtime?: RuntimeTerms;
  }) => Effect.Effect<Prepared, RunError>;
  /** After `prepare`: whether the caller, the conversation or a hook has limited this run's tools. */
  readonly isRestricted: () => boolean;
  /** Tells of one request to a provider, and gives what to tell at its end. */
  readonly onRequest: (model: ModelName) => (report: CallReport) => void;
  /**
   * The writes that use up what was queued for the prompt. Any answer uses up system events, which would otherwise wake
   * a turn again. Injections stay until a run is complete.
   */
  readonly usedUpBy: (step: "answer" | "completion") => ReadonlyArray<Write>;
  /** A call that is refused or fails gives a result too, which tells the model why. */
  readonly callTool: (call: ToolCall) => Effect.Effect<AgentToolResult>;
  /** Before a final answer is accepted: the instruction for another pass, if a plugin wants one. */
  readonly review: (text: string, messages: ReadonlyArray<AgentMessage>) => Effect.Effect<string | undefined, RunError>;
  /** Call it once, whatever has happened. */
  readonly end: (ending: Ending) => void;
}

/** Opens runs, for the host's own loop and for an application's. It stores no message, and admits no work. */
export class Runs extends Context.Tag("chela/Runs")<
  Runs,
  {
    /** Waits for the session, and holds it until the scope closes. `gate` is as for `Sessions.hold`. */
    readonly open: (
      request: RunRequest,
      gate?: Effect.Effect<boolean, StorageError>,
    ) => Effect.Effect<Run, StorageError | TurnError, Scope.Scope>;
  }
>() {}
