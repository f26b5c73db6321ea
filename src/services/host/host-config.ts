import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Either from "effect/Either";
import type { Roster } from "../../domain/config/agents.js";
import type { Settings } from "../../domain/config/settings.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import type { Path } from "../../domain/data.js";
import type { Diagnostic, Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError, HostUnavailable } from "../../domain/errors.js";
import type { ConfigDocument } from "../ports/config-source.js";

export interface AgentFolders {
  readonly workspaceDir: string;
  readonly agentDir: string;
}

/** One reading of the config, understood. It never changes, and no plugin may be handed its `value` uncopied. */
export interface Revision extends ConfigDocument {
  /** The keys that the host acts on. */
  readonly settings: Settings;
  readonly roster: Roster;
  /** By default under this config; plugins may ask about another. */
  readonly foldersOf: (agentId: string, config?: OpenClawConfig) => AgentFolders;
  /** Access rules that cannot be honoured. A host that runs plugins stops on these. */
  readonly unenforceable: ReadonlyArray<Problem>;
  readonly warnings: ReadonlyArray<Diagnostic>;
  readonly ignoredKeys: () => ReadonlyArray<Path>;
  /** The same reading with another value, in memory only. It fails if a start would refuse that value. */
  readonly amend: (value: OpenClawConfig) => Either.Either<Revision, ConfigError>;
}

/**
 * The config that the host acts on. A reload adopts a new revision, so read a member when it is needed, and do not keep
 * it. Plugins see their own edits at once; the host acts on them at the next reload.
 */
export class HostConfig extends Context.Tag("chela/HostConfig")<
  HostConfig,
  Omit<Revision, "value" | "amend"> & {
    readonly file: string | undefined;
    readonly revision: Revision;
    readonly reread: Effect.Effect<Revision, ConfigError>;
    readonly adopt: (revision: Revision) => void;
    /** What plugins see. */
    readonly current: () => OpenClawConfig;
    /** Puts a resolved secret where plugins see it, for as long as its reference stands. It is never written to the file. */
    readonly reveal: (path: Path, secret: string) => void;
    /** How many edits have changed it. */
    readonly edits: () => number;
    /** Gives `edit` a copy of the config, and stores what it makes of it. Edits run one at a time. */
    readonly update: <E>(
      edit: (draft: OpenClawConfig) => Effect.Effect<OpenClawConfig, E>,
    ) => Effect.Effect<OpenClawConfig, E | ConfigError | HostUnavailable>;
  }
>() {}
