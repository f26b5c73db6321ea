import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type {
  RequesterScopedHarnessMcpTools,
  RequesterScopedMcpToolsParams,
} from "../../domain/contract/harness-mcp.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

/**
 * Requester-scoped MCP tools for a harness whose one thread serves many senders, and which must start a new thread if
 * its tools change. So a server's specs are those that the session first saw, whoever asks later.
 */
export class HarnessTools extends Context.Tag("chela/HarnessTools")<
  HarnessTools,
  {
    /** Nothing until some requester in the session has had a scoped server. */
    readonly materialize: (
      params: RequesterScopedMcpToolsParams,
    ) => Effect.Effect<RequesterScopedHarnessMcpTools | undefined, Problem>;
  }
>() {}
