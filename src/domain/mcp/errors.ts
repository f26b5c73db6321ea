import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** A server could not be reached or did not answer, or a requester has no connection to it. */
export class McpError extends Data.TaggedError("McpError")<Problem & { readonly serverName: string }> {}
