/** The ports that need a platform. Each refuses, with one code. */
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { lifecycleCodes } from "../../domain/diagnostics/codes/lifecycle.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError } from "../../domain/errors.js";
import { InstallError } from "../../domain/installs/errors.js";
import { McpError } from "../../domain/mcp/errors.js";
import { McpClients } from "../../services/ports/mcp-clients.js";
import { PackageStore } from "../../services/ports/package-store.js";
import { Processes } from "../../services/ports/processes.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { TelemetryExport } from "../../services/ports/telemetry-export.js";

export const lacking = (what: string): Problem => ({
  code: "host_lacks_platform",
  message: `The memory preset cannot ${what}.`,
  fix: lifecycleCodes.host_lacks_platform[1],
});

export const absentLayer: Layer.Layer<McpClients | PackageStore | Processes | PromptFiles | TelemetryExport> =
  Layer.syncContext(() =>
    Context.empty().pipe(
      Context.add(McpClients, {
        connect: (_endpoint, { serverName }) =>
          new McpError({ ...lacking(`connect the MCP server "${serverName}"`), serverName }),
      }),
      Context.add(PackageStore, { open: () => InstallError.from(lacking("install plugins")) }),
      Context.add(Processes, { run: () => ConfigError.from(lacking("run programs")) }),
      Context.add(PromptFiles, {
        read: () => Effect.succeed(undefined),
        readInside: () => Effect.fail(lacking("read files")),
        findSkills: () => Effect.succeed({ folders: [], problems: [lacking("read skills")] }),
        platform: "memory",
        hasProgram: () => false,
      }),
      Context.add(TelemetryExport, {
        open: (_plan, warn) =>
          Effect.sync(() => {
            warn(lacking("export telemetry"));
            return () => {};
          }),
      }),
    ),
  );
