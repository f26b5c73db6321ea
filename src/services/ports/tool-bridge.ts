import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Endpoint } from "../../domain/agent-runtimes/cli-mcp.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import type { ToolInfo } from "../../domain/tools/call.js";

export interface BridgedTools {
  readonly tools: ReadonlyArray<ToolInfo>;
  /** It gets any name that the client sends. `signal` is aborted if the client leaves. */
  readonly call: (name: string, args: Record<string, unknown>, signal: AbortSignal) => Promise<AgentToolResult>;
}

/** Port: offers one run's tools to a program on this machine, over MCP. It decides nothing about a call. */
export class ToolBridge extends Context.Tag("chela/ToolBridge")<
  ToolBridge,
  {
    /** Listens on loopback until the scope closes, and answers only who has the token. */
    readonly open: (offer: BridgedTools) => Effect.Effect<Endpoint, Error, Scope.Scope>;
  }
>() {}
