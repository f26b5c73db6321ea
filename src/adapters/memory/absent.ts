/** The ports that need a platform. Each refuses, with one code. */

import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { InstallError } from "../../domain/installs/errors.js";
import { McpError } from "../../domain/mcp/errors.js";
import { McpClients } from "../../services/ports/mcp-clients.js";
import { MediaAccess } from "../../services/ports/media-access.js";
import { PackageStore } from "../../services/ports/package-store.js";
import { Processes } from "../../services/ports/processes.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { TelemetryExport } from "../../services/ports/telemetry-export.js";
import { ToolBridge } from "../../services/ports/tool-bridge.js";
import { lacking } from "./lacking.js";
import { noPromptFiles } from "./no-files.js";
import { noMedia } from "./no-media.js";
import { noProcesses, noToolBridge } from "./no-processes.js";

export const absentLayer: Layer.Layer<
  McpClients | PackageStore | Processes | PromptFiles | TelemetryExport | MediaAccess | ToolBridge
> = Layer.syncContext(() =>
  Context.empty().pipe(
    Context.add(McpClients, {
      connect: (_endpoint, { serverName }) =>
        new McpError({ ...lacking(`connect the MCP server "${serverName}"`), serverName }),
    }),
    Context.add(PackageStore, { open: () => InstallError.from(lacking("install plugins")) }),
    Context.add(Processes, noProcesses),
    Context.add(ToolBridge, noToolBridge),
    Context.add(MediaAccess, noMedia),
    Context.add(PromptFiles, noPromptFiles),
    Context.add(TelemetryExport, {
      open: (_plan, warn) =>
        Effect.sync(() => {
          warn(lacking("export telemetry"));
          return () => {};
        }),
    }),
  ),
);
