import type { Settings } from "../config/settings.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { ConfigError, RequiredPluginError, type StartupError } from "../errors.js";
import { absentRequired, type Catalog } from "./catalog.js";

/** Why no plugin may run under a config: it has an access rule that cannot be honoured, or a required plugin is absent. */
export const reasonNotToRun = (
  config: { readonly settings: Settings; readonly unenforceable: ReadonlyArray<Problem> },
  { plugins }: Catalog,
): StartupError | undefined => {
  const [unenforceable] = config.unenforceable;
  if (unenforceable) return ConfigError.from(unenforceable);
  const [absent] = absentRequired(plugins, config.settings.plugins?.entries ?? {});
  return absent && RequiredPluginError.because(absent.pluginId, absent);
};
