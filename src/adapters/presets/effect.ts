/** `chela`: the host as Effect services and layers. */

export type { Claim, Query, Stored, Write } from "../../domain/storage/records.js";
export { hostLayer } from "../../layers/host.js";
export { type OpenRun, openRun } from "../../layers/turns/own-loop.js";
export { Realtime } from "../../services/capabilities/realtime.js";
export { Reloads } from "../../services/host/reloads.js";
export { McpServers } from "../../services/mcp/mcp-servers.js";
export { HookDecisions } from "../../services/plugins/hook-decisions.js";
export { PluginStatus } from "../../services/plugins/plugin-status.js";
export { type ModeLoad, RegistrationModes } from "../../services/plugins/registration-modes.js";
export { Tools } from "../../services/plugins/tools.js";
export { Approver } from "../../services/ports/approver.js";
export { type ConfigDocument, ConfigSource } from "../../services/ports/config-source.js";
export { Secrets } from "../../services/ports/secrets.js";
export { Storage } from "../../services/ports/storage.js";
export { AgentEvents } from "../../services/turns/agent-events.js";
export { Chat } from "../../services/turns/chat.js";
export { Workers } from "../../services/workers/workers.js";
export { execOnWorker } from "../ssh/exec.js";
export { type StorageBackend, storageFrom } from "../storage/backend.js";
export { nodeHost, nodePorts } from "./node.js";
export { serveGateway } from "./serve-gateway.js";
export * from "./shared-exports.js";
