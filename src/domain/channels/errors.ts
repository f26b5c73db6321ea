import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** A channel is not there, is not ready, or has failed. */
export class ChannelError extends Data.TaggedError("ChannelError")<Problem> {}
