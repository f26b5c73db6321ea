/** Which context engine the config asks for, and what to say if nobody has it. */
import type { Settings } from "../config/settings.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { slotsOf } from "../plugins/enablement.js";
import { kindsOf } from "../plugins/manifest.js";
import { type Registry, registered } from "../registrations/registry.js";
import type { Registration } from "../registrations/row.js";

/** To disable the engine's plugin is to choose the built-in way, and no fault. */
export const chosenEngine = (settings: Settings, plugins: ReadonlyArray<CatalogEntry>): string | undefined => {
  const id = slotsOf(settings, plugins).contextEngine.trim();
  const isOff = plugins.some((plugin) => plugin.id === id && !plugin.enablement.enabled);
  return ["legacy", "none", ""].includes(id) || isOff || settings.plugins?.enabled === false ? undefined : id;
};

export const missingEngine = (id: string, engines: ReadonlyArray<Registration>): Diagnostic => {
  const choices = [...engines.flatMap(({ names }) => names), "legacy"].map((name) => `"${name}"`);
  return {
    level: "error",
    code: "context_engine_missing",
    message: `No plugin has registered the context engine "${id}", so the built-in one serves.`,
    fix: `Install and enable its plugin, or set plugins.slots.contextEngine to ${choices.join(" or ")}.`,
  };
};

/** For when all plugins have been tried. An engine's plugin that has shown none may register it only in a running host. */
export const engineDiagnostics = (
  settings: Settings,
  plugins: ReadonlyArray<CatalogEntry>,
  registry: Registry,
): ReadonlyArray<Diagnostic> => {
  const id = chosenEngine(settings, plugins);
  const engines = registered(registry, "registerContextEngine");
  const mayHaveIt = (plugin: CatalogEntry): boolean =>
    plugin.enablement.enabled &&
    (plugin.id === id || kindsOf(plugin.manifest.kind).includes("context-engine")) &&
    !engines.some(({ owner }) => owner.id === plugin.id);
  return !id || engines.some(({ names }) => names.includes(id)) || plugins.some(mayHaveIt)
    ? []
    : [missingEngine(id, engines)];
};
