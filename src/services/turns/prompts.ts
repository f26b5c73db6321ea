import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import type { HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { TurnError } from "../../domain/turns/turn.js";

export interface PromptRequest extends Session {
  readonly sessionId: string;
  readonly workspaceDir: string;
  /** Which entries of plugins' `agentPromptGuidance` apply. */
  readonly surface: "openclaw_main" | "subagent";
  /** In place of `surface`, for the guidance alone, when a CLI backend or a harness has the turn. */
  readonly runtimeSurface?: string;
  readonly toolNames: ReadonlyArray<string>;
  /** An application's own prompt. It stands in place of the host's opening and of the workspace's files. */
  readonly base?: string;
}

/** The system prompt as it is before any prompt hook: the opening, the workspace's files, guidance, skills and memory. */
export class Prompts extends Context.Tag("chela/Prompts")<
  Prompts,
  {
    /** The same text for as long as its sources are the same, so that providers can cache it. */
    readonly system: (
      request: PromptRequest,
    ) => Effect.Effect<string, HostUnavailable | RequiredPluginError | TurnError>;
  }
>() {}
