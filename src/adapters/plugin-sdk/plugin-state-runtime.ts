import type { PluginRuntime } from "./lib/types/core.js";

/** For state that a plugin can do without: a failure of its store is a warning. */
export const createPluginStateErrorReporter =
  (
    getRuntime: () => Pick<PluginRuntime, "logging"> | null | undefined,
    plugin: string,
    feature: string,
    message: string,
  ) =>
  (error: unknown): void =>
    getRuntime()
      ?.logging.getChildLogger({ plugin, feature })
      .warn(message, { error: String(error) });
