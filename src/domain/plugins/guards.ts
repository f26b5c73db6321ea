import type { Problem } from "../diagnostics/diagnostic.js";
import type { Method, Registration } from "../registrations/row.js";
import type { CatalogEntry } from "./catalog.js";
import { declared, type Manifest } from "./manifest.js";

type Subject = Pick<CatalogEntry, "manifest" | "entry">;

/** The methods by which a plugin will stand in the way of tool calls, as far as its manifest tells. */
const declaredGuards = (manifest: Manifest): ReadonlyArray<Method> => {
  const methods: Method[] = manifest.activation?.onCapabilities?.includes("hook") ? ["on"] : [];
  if (declared(manifest, "trustedToolPolicies")?.length) methods.push("registerTrustedToolPolicy");
  if (declared(manifest, "agentToolResultMiddleware")?.length) methods.push("registerAgentToolResultMiddleware");
  return methods;
};

/** Whether a waiting plugin has to be loaded before any tool is called. */
export const mayGuard = ({ manifest, entry }: Subject): boolean =>
  declaredGuards(manifest).length > 0 || Object.values(entry.hooks ?? {}).some(Boolean);

/** Whether an expected guard is missing from those that a plugin `tried`. A required plugin may have a hook for one. */
export const lacksGuards = ({ manifest, entry }: Subject, tried: ReadonlySet<Method>): boolean =>
  declaredGuards(manifest).some((method) => !tried.has(method)) || (entry.required === true && tried.size === 0);

/** For a waiting plugin that guards calls without saying so: its guard is in force only once something loads it. */
export const unannouncedGuard = (plugin: Subject, tried: ReadonlySet<Method>): Problem | undefined =>
  tried.has("on") && plugin.manifest.activation?.onStartup === false && !plugin.entry.required && !mayGuard(plugin)
    ? {
        code: "registration_undeclared",
        message: "It has a before_tool_call handler, but waits to be loaded, so tool calls may run without it.",
        fix: 'Add "hook" to activation.onCapabilities in the manifest, or set the plugin\'s "required" in the config.',
      }
    : undefined;

/** For a plugin that the config calls required: a policy that it declares, and has not registered. */
export const absentPolicy = ({ manifest, entry }: Subject, draft: ReadonlyArray<Registration>): Problem | undefined => {
  const registered = draft.flatMap(({ method, names }) => (method === "registerTrustedToolPolicy" ? names : []));
  const id = entry.required
    ? declared(manifest, "trustedToolPolicies")?.find((name) => !registered.includes(name))
    : undefined;
  if (id === undefined) return undefined;
  const message = `The manifest declares the policy "${id}", and register() ended without it.`;
  return {
    code: "plugin_required",
    message,
    fix: "Register it before register() ends, or take it out of the manifest.",
  };
};
