import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ConfigError, HostUnavailable } from "../../domain/errors.js";
import type { InstallError, PolicyWarning } from "../../domain/installs/errors.js";
import type {
  ConfigChange,
  EditableConfig,
  PluginChange,
  Removal,
  UpdateOutcome,
} from "../../domain/installs/outcomes.js";
import type { InstallSource } from "../../domain/installs/source.js";
import type { Progress } from "../ports/package-store.js";

export type InstallFailure = InstallError | ConfigError | HostUnavailable;

export interface ChangeOptions {
  readonly progress?: Progress;
}

export interface FetchOptions extends ChangeOptions {
  /** Whether to go on after the install policy has warned. Without it, a warning stops the install. */
  readonly acceptWarning?: (warning: PolicyWarning) => Effect.Effect<boolean>;
}

export interface InstallOptions extends FetchOptions {
  /** Take the place of a plugin that has the same id. */
  readonly replace?: boolean;
  /** Record the package, and neither allow nor enable it. @internal */
  readonly keepConfig?: boolean;
  readonly expectedPluginId?: string;
  readonly expectedIntegrity?: string;
}

/**
 * Changes which plugins are installed and enabled. Each change is made whole or not at all, in turn with every other
 * process, and against the config as its file stands. It leaves the running plugins alone: that is for `Reloads`.
 */
export class Installs extends Context.Tag("chela/Installs")<
  Installs,
  {
    readonly install: (source: InstallSource, options?: InstallOptions) => Effect.Effect<PluginChange, InstallFailure>;
    /** Takes ids or npm specs. An unknown one fails before anything changes; after that, each succeeds or fails alone. */
    readonly update: (
      targets: ReadonlyArray<string> | "all",
      options?: FetchOptions & { readonly dryRun?: boolean },
    ) => Effect.Effect<ReadonlyArray<UpdateOutcome>, InstallFailure>;
    readonly uninstall: (
      ids: ReadonlyArray<string>,
      options?: ChangeOptions & { readonly dryRun?: boolean; readonly keepFiles?: boolean },
    ) => Effect.Effect<ReadonlyArray<Removal>, InstallFailure>;
    readonly setEnabled: (
      ids: ReadonlyArray<string>,
      enabled: boolean,
      options?: ChangeOptions,
    ) => Effect.Effect<ReadonlyArray<PluginChange>, InstallFailure>;
    readonly readConfig: (id: string) => Effect.Effect<EditableConfig, InstallFailure>;
    /** Takes what `readConfig` gave, edited. A placeholder keeps the secret that it stood for. */
    readonly writeConfig: (
      id: string,
      config: unknown,
      baseHash: string,
    ) => Effect.Effect<ConfigChange, InstallFailure>;
  }
>() {}
