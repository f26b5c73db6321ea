/** What `chela` and `chela/promise` both export. */

export type { ApprovalPrompt } from "../../domain/approvals/pending.js";
export { CapabilityError } from "../../domain/capabilities/attempts.js";
export { ChannelError } from "../../domain/channels/errors.js";
export type { ChatResult } from "../../domain/chat/message.js";
export type { AgentToolResult } from "../../domain/contract/tools.js";
export type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
export type { LogRecord } from "../../domain/diagnostics/log-record.js";
export {
  ConfigError,
  GatewayError,
  HookError,
  HostUnavailable,
  InvalidToolCall,
  ReloadFailed,
  RequiredPluginError,
  type StartupError,
  ToolBlocked,
  type ToolError,
  ToolFailed,
  ToolNotFound,
} from "../../domain/errors.js";
export { McpError } from "../../domain/mcp/errors.js";
export type { McpServerStatus } from "../../domain/mcp/status.js";
export { RealtimeError } from "../../domain/realtime/errors.js";
export type { CaptureEvent, TranscriptionEvent, VoiceEvent } from "../../domain/realtime/events.js";
export type { PluginRecord, PluginReport } from "../../domain/reports/plugin-report.js";
export { StorageError } from "../../domain/storage/records.js";
export type { Caller, CallOptions, ToolInfo } from "../../domain/tools/call.js";
export type { Explained, TraceStep } from "../../domain/trace/step.js";
export type { AgentEvent } from "../../domain/turns/events.js";
export { TurnError } from "../../domain/turns/turn.js";
export { type Worker, WorkerError } from "../../domain/workers/worker.js";
export type { RunEnding, RunOptions } from "../../layers/turns/own-loop.js";
export type { ReloadResult } from "../../services/host/reloads.js";
export type { ApproveFunction } from "../../services/ports/approver.js";
export type { PluginInput } from "../discovery/layer.js";
export type { Gateway, GatewayOptions } from "../http/gateway.js";
export type { HostOptions } from "./node.js";
