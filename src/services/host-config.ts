import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Roster } from "../domain/config/agents.js";
import type { Settings } from "../domain/config/settings.js";
import type { OpenClawConfig } from "../domain/contract/values.js";
import type { Path } from "../domain/data.js";
import type { Diagnostic, Problem } from "../domain/diagnostics/diagnostic.js";
import type { ConfigError, HostClosed } from "../domain/errors.js";
import type { ConfigDocument } from "./config-source.js";

export interface AgentFolders {
  readonly workspaceDir: string;
  readonly agentDir: string;
}

/** The config, understood. The host acts on it as it was at start-up; plugins see their own edits at once. */
export class HostConfig extends Context.Tag("chela/HostConfig")<
  HostConfig,
  Pick<ConfigDocument, "locate" | "unresolved"> & {
    readonly file: string | undefined;
    /** The keys that the host acts on. No plugin can reach this copy. */
    readonly settings: Settings;
    readonly roster: Roster;
    /** What plugins see. */
    readonly current: () => OpenClawConfig;
    /** Puts a resolved secret where plugins see it. It is never written to the file. */
    readonly reveal: (path: Path, secret: string) => void;
    /** Gives `edit` a copy of the config, and stores what it makes of it. Edits run one at a time. */
    readonly update: <E>(
      edit: (draft: OpenClawConfig) => Effect.Effect<OpenClawConfig, E>,
    ) => Effect.Effect<OpenClawConfig, E | ConfigError | HostClosed>;
    /** By default under this config; plugins may ask about another. */
    readonly foldersOf: (agentId: string, config?: OpenClawConfig) => AgentFolders;
    /** Access rules that cannot be honoured. A host that runs plugins, or one that listens, stops on these. */
    readonly unenforceable: ReadonlyArray<Problem & { readonly gatewayOnly: boolean }>;
    readonly warnings: ReadonlyArray<Diagnostic>;
    readonly ignoredKeys: () => ReadonlyArray<Path>;
  }
>() {}
