/** `chela`: the host as Effect services and layers. */

export type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
export type { LogRecord } from "../../domain/diagnostics/log-record.js";
export {
  ConfigError,
  GatewayError,
  HookError,
  HostClosed,
  InvalidToolCall,
  RequiredPluginError,
  type StartupError,
  ToolBlocked,
  type ToolError,
  ToolFailed,
  ToolNotFound,
} from "../../domain/errors.js";
export type { Caller, CallOptions, ToolInfo } from "../../domain/tools/call.js";
export { hostLayer } from "../../layers/host.js";
export { ConfigSource } from "../../services/config-source.js";
export { HookDecisions } from "../../services/hook-decisions.js";
export { Inspector } from "../../services/inspector.js";
export { LogSink } from "../../services/log-sink.js";
export { Plugins } from "../../services/plugins.js";
export { RegistrationModes } from "../../services/registration-modes.js";
export { Secrets } from "../../services/secrets.js";
export { Tools } from "../../services/tools.js";
export { type Gateway, type GatewayOptions, serveGateway } from "../http/gateway.js";
export { type HostOptions, nodeHost, nodePorts } from "./node.js";
