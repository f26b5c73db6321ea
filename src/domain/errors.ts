import * as Data from "effect/Data";
import type { Issue } from "./data.js";
import { formatDiagnostic, locatedMessage, type Problem, problemOf } from "./diagnostics/diagnostic.js";

/** Every error carries a `Problem`: a stable `code`, a `message` and a `fix`. */

/** The config cannot be read, understood, enforced or written. */
export class ConfigError extends Data.TaggedError("ConfigError")<Problem> {
  static from({ code, message, fix, location }: Problem): ConfigError {
    return new ConfigError({
      code,
      fix,
      location,
      message: locatedMessage({ message, location }),
    });
  }
}

/** One plugin cannot be loaded. The host sets it aside, unless it is required. */
export class PluginError extends Data.TaggedError("PluginError")<Problem & { readonly pluginId: string }> {}

/** A required plugin cannot serve. */
export class RequiredPluginError extends Data.TaggedError("RequiredPluginError")<
  Problem & { readonly pluginId: string }
> {
  static because(pluginId: string, cause: Problem): RequiredPluginError {
    return new RequiredPluginError({
      code: "plugin_required",
      pluginId,
      message: `A required plugin cannot serve: ${formatDiagnostic({ ...problemOf(cause), pluginId })}`,
      fix: `Mend it, or run without it by setting plugins.entries.${pluginId}.enabled to false.`,
    });
  }
}

/** A handler failed on a hook that fails closed. What the hook guards must not happen. */
export class HookError extends Data.TaggedError("HookError")<
  Problem & { readonly pluginId: string; readonly hook: string }
> {}

export class ToolNotFound extends Data.TaggedError("ToolNotFound")<Problem & { readonly toolName: string }> {}

/** The call was not understood. `issues` has the path of each bad field. */
export class InvalidToolCall extends Data.TaggedError("InvalidToolCall")<
  Problem & { readonly toolName: string; readonly issues: ReadonlyArray<Issue> }
> {}

/** The tool did not run. `message` is the reason that the plugin gave. */
export class ToolBlocked extends Data.TaggedError("ToolBlocked")<
  Problem & { readonly toolName: string; readonly pluginId: string; readonly requiresApproval: boolean }
> {}

export class ToolFailed extends Data.TaggedError("ToolFailed")<
  Problem & { readonly toolName: string; readonly pluginId: string; readonly cause?: unknown }
> {}

const UNAVAILABLE = {
  host_closed: { message: "The host is closed.", fix: "Make the call on an open host." },
  host_suspended: { message: "The gateway is suspended.", fix: "Try again once it has been resumed." },
  plugin_unloaded: {
    message: "The call was aborted, because its plugin was reloaded or disabled and the call outlasted the drain.",
    fix: "Make the call again, or raise gateway.drainTimeoutMs.",
  },
} as const;

/** The work was refused or cut short, through no fault of its own. The same call may succeed later, or elsewhere. */
export class HostUnavailable extends Data.TaggedError("HostUnavailable")<Problem> {
  constructor(code: keyof typeof UNAVAILABLE) {
    super({ code, ...UNAVAILABLE[code] });
  }
}

/** A plugin was not replaced. The generation that was serving, if any, still is. */
export class ReloadFailed extends Data.TaggedError("ReloadFailed")<Problem & { readonly pluginId: string }> {}

/** Another suspension holds the gateway, or the id is not the current suspension's. */
export class SuspensionConflict extends Data.TaggedError("SuspensionConflict")<
  Problem & { readonly retryAfterMs: number }
> {}

export class GatewayError extends Data.TaggedError("GatewayError")<Problem> {}

export type ToolError = ToolNotFound | InvalidToolCall | ToolBlocked | ToolFailed | HostUnavailable;

export type StartupError = ConfigError | RequiredPluginError;
