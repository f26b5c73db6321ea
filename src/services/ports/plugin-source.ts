import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import type { Location, Problem } from "../../domain/diagnostics/diagnostic.js";
import type { MemoryDemand } from "../../domain/embeddings/demand.js";
import type { ConfigError } from "../../domain/errors.js";
import type { Candidate } from "../../domain/plugins/candidate.js";

interface Discovery {
  /** In the order found, each folder once. */
  readonly candidates: ReadonlyArray<Candidate>;
  /** Configured paths that lead to no plugin. */
  readonly problems: ReadonlyArray<Problem>;
  /** As manifests name it: `linux`, `darwin`, `win32`. */
  readonly platform: string;
}

/** Port: finds plugins and reads their manifests. It runs none of their code, and does not decide which are enabled. */
export class PluginSource extends Context.Tag("chela/PluginSource")<
  PluginSource,
  {
    /** Fails only for a plugin that was handed in and is not there, and for install records that cannot be read. */
    readonly discover: (request: {
      readonly paths: ReadonlyArray<{ readonly path: string; readonly locate: () => Location | undefined }>;
      readonly workspaceDir: string;
      readonly configFile: string | undefined;
      /** Folders that the host still counts on, since it may not adopt what is found now. */
      readonly inUse: ReadonlyArray<string>;
      readonly memory: MemoryDemand;
    }) => Effect.Effect<Discovery, ConfigError>;
    /** As `ConfigSource.stamp`, of the record of what is installed, of bundles' files of MCP servers, and of a first note. */
    readonly stamp?: () => string;
    /** The embedding application's own tools. */
    readonly applicationTools: ReadonlyArray<AnyAgentTool>;
  }
>() {}
