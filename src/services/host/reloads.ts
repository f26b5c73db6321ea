import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ConfigError, HostUnavailable, ReloadFailed, StartupError } from "../../domain/errors.js";
import type { ConfigDocument } from "../ports/config-source.js";

export interface ReloadResult {
  readonly operationId: string;
  /** It rises with each reload that changes the live plugins. */
  readonly generation: number;
  /** The plugins that were loaded, replaced or unloaded. */
  readonly pluginIds: ReadonlyArray<string>;
  /** The config has changes that take effect only when the gateway restarts. */
  readonly restartRequired: boolean;
}

export interface ReloadsService {
  /**
   * Reads both again and acts on what changed. The plugins in `pluginIds` are loaded afresh in any case, and it fails
   * if one of them cannot be; other plugins' faults are diagnostics. A caller that gives up does not stop it.
   */
  readonly apply: (
    pluginIds?: ReadonlyArray<string>,
  ) => Effect.Effect<ReloadResult, ConfigError | ReloadFailed | HostUnavailable>;
  /**
   * Calls `listener` after each reload that took up a config, until the function that it gives is called.
   * @internal
   */
  readonly subscribe: (listener: () => void) => () => void;
  /** Fails if a restart would find a required plugin broken or absent. What serves is left as it is. @internal */
  readonly rehearseRestart: Effect.Effect<void, StartupError | HostUnavailable>;
  /** The config as last adopted, less the changes that wait for a restart. @internal */
  readonly inForce: () => ConfigDocument;
}

/** Brings a running host into line with its config and the plugins on disk. Reloads run one at a time. */
export class Reloads extends Context.Tag("chela/Reloads")<Reloads, ReloadsService>() {}
