/** For a plugin that makes a local program a model provider. */
export type {
  CliBackendConfig,
  CliBackendExecutionMode,
  CliBackendNativeToolMode,
  CliBackendNormalizeConfigContext,
  CliBackendParsedJsonlEvent,
  CliBackendPlugin,
  CliBackendPreparedExecution,
  CliBackendPrepareExecutionContext,
  CliBackendResolveExecutionArgsContext,
  CliBackendToolAvailability,
} from "../../domain/contract/agent-runtimes.js";
export { CLI_FRESH_WATCHDOG_DEFAULTS, CLI_RESUME_WATCHDOG_DEFAULTS } from "../../domain/contract/cli-watchdogs.js";
