import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** A provider threw, or did not answer in time. The message has no secret in it, and `thrown` is only to be looked at. */
export class ProviderFault extends Data.TaggedError("ProviderFault")<
  Problem & { readonly pluginId: string; readonly thrown?: unknown }
> {}
