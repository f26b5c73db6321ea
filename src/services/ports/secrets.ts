import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { SecretRef } from "../../domain/contract/values.js";
import type { ConfigError } from "../../domain/errors.js";

/** Port: turns a `SecretRef` into its value. It does not decide which references are resolved, or when. */
export class Secrets extends Context.Tag("chela/Secrets")<
  Secrets,
  {
    /** `section` is the config's `secrets` block, unchecked. An error names the reference and never shows a value. */
    readonly resolve: (ref: SecretRef, section: unknown) => Effect.Effect<string, ConfigError>;
  }
>() {}
