import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import type { Path } from "../../domain/data.js";
import type { Location, Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError } from "../../domain/errors.js";

export interface ConfigDocument {
  /** Includes are merged and `${NAME}` references filled in. The document owns this copy. */
  readonly value: OpenClawConfig;
  /** References to unset or empty variables. They stand in `value` as they were written. */
  readonly unresolved: ReadonlyArray<{ readonly path: Path; readonly variable: string }>;
  /** Where a key is written, else its nearest ancestor that is. Nothing for a config that is not a file. */
  readonly locate: (path: Path) => Location | undefined;
}

/** A part of the config as it is spelt: includes are merged, and `${NAME}` references stand. */
interface WrittenConfig {
  /** `refusal` says why a write there would be refused. */
  readonly read: (path: Path) => Effect.Effect<{ readonly value: unknown; readonly refusal?: Problem }, ConfigError>;
  /** Applies the difference between two values of that part. A reference in `after` is written as one. */
  readonly write: (path: Path, before: unknown, after: unknown) => Effect.Effect<void, ConfigError>;
}

export interface ConfigSourceService {
  /** The config file, which need not exist yet. Nothing for a config given as an object. */
  readonly file: string | undefined;
  readonly read: Effect.Effect<ConfigDocument, ConfigError>;
  /** For a watcher: empty until what is read changes, and from then on different after each change. */
  readonly stamp?: () => string;
  /**
   * Applies the difference between two configs to the file as it is now, whole or not at all. What did not change
   * keeps its comments, `${NAME}` references and `SecretRef`s, and a value that came from a variable is never written.
   */
  readonly write: (before: OpenClawConfig, after: OpenClawConfig) => Effect.Effect<void, ConfigError>;
  /** Without it, plugins' settings cannot be read or changed through the gateway. @internal */
  readonly asWritten?: WrittenConfig;
}

/** Port: where the config comes from. It knows JSON5, includes and `${NAME}`, and the meaning of no key. */
export class ConfigSource extends Context.Tag("chela/ConfigSource")<ConfigSource, ConfigSourceService>() {}
