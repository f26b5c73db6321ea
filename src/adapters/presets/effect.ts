/** `chela`: the host as Effect services and layers. */

export { hostLayer } from "../../layers/host.js";
export { type OpenRun, openRun } from "../../layers/turns/own-loop.js";
export { AgentEvents } from "../../services/agent-events.js";
export { Approver } from "../../services/approver.js";
export { Chat } from "../../services/chat.js";
export { ConfigSource } from "../../services/config-source.js";
export { HookDecisions } from "../../services/hook-decisions.js";
export { LogSink } from "../../services/log-sink.js";
export { PluginStatus } from "../../services/plugin-status.js";
export { RegistrationModes } from "../../services/registration-modes.js";
export { Reloads } from "../../services/reloads.js";
export { Secrets } from "../../services/secrets.js";
export { Tools } from "../../services/tools.js";
export { serveGateway } from "../http/gateway.js";
export { nodeHost, nodePorts } from "./node.js";
export * from "./shared-exports.js";
