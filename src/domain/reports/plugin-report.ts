import type { HookSettings } from "../config/settings.js";
import { type Diagnostic, locatedMessage } from "../diagnostics/diagnostic.js";
import type { TrackedInstall } from "../installs/records.js";
import { readEntry } from "../mcp/entry.js";
import type { BundleFormat } from "../plugins/bundle.js";
import type { Origin } from "../plugins/candidate.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { declared, kindsOf } from "../plugins/manifest.js";
import { whyInactive } from "../registrations/judge.js";
import { registeredBy } from "../registrations/registry.js";
import type { Method, Registration } from "../registrations/row.js";
import type { Snapshot } from "../registrations/snapshot.js";
import { methods, rowFor } from "../registrations/table.js";
import { type Capability, capabilitiesOf, classify, type PluginShape } from "./classification.js";

type NamedList = "toolNames" | "hookNames" | "cliCommands" | "commands" | "services" | "gatewayMethods";

/** The lists of a record, such as `toolNames` and `webSearchProviderIds`. */
type NameLists = Readonly<Record<NamedList | `${string}Ids`, ReadonlyArray<string>>>;

/** One plugin in a listing, under OpenClaw's keys. */
export type PluginRecord = NameLists & {
  readonly id: string;
  readonly name: string;
  readonly version: string | undefined;
  readonly description: string | undefined;
  readonly packageName: string | undefined;
  readonly format: "openclaw" | "bundle";
  readonly bundleFormat?: BundleFormat;
  readonly bundleCapabilities?: ReadonlyArray<string>;
  readonly kind: unknown;
  readonly source: string;
  readonly rootDir: string | undefined;
  readonly origin: Origin;
  readonly trust: { readonly origin: Origin };
  /** The codes of its portability warnings. */
  readonly compat: ReadonlyArray<string>;
  readonly enabled: boolean;
  readonly explicitlyEnabled: boolean;
  readonly required: boolean;
  readonly activationReason: string;
  /** What would enable it. */
  readonly activationFix: string | undefined;
  /** `loaded` is also said of a plugin that nothing stands in the way of. `imported` tells whether its code has run. */
  readonly status: "loaded" | "disabled" | "error";
  readonly imported: boolean;
  readonly error: string | undefined;
  readonly httpRoutes: number;
  readonly hookCount: number;
  readonly configSchema: boolean;
  readonly contracts: Readonly<Record<string, unknown>> | undefined;
  readonly dependencyStatus: {
    readonly hasDependencies: boolean;
    readonly installed: boolean;
    readonly missing: ReadonlyArray<string>;
  };
};

export interface ToolEntry {
  readonly names: ReadonlyArray<string>;
  readonly optional: boolean;
}

/** All about one plugin, under OpenClaw's keys, with `registrations` added. */
export interface PluginReport {
  readonly plugin: PluginRecord;
  readonly shape: PluginShape;
  readonly capabilityMode: "none" | "plain" | "hybrid";
  readonly capabilityCount: number;
  readonly capabilities: ReadonlyArray<Capability>;
  readonly typedHooks: ReadonlyArray<{ readonly name: string; readonly priority?: number }>;
  readonly customHooks: ReadonlyArray<{ readonly name: string; readonly events: ReadonlyArray<string> }>;
  readonly tools: ReadonlyArray<ToolEntry>;
  readonly commands: ReadonlyArray<string>;
  readonly cliCommands: ReadonlyArray<string>;
  readonly services: ReadonlyArray<string>;
  readonly gatewayDiscoveryServices: ReadonlyArray<string>;
  readonly gatewayMethods: ReadonlyArray<string>;
  /** `unsupported` is said of an entry that is malformed, or has neither a command nor a URL. */
  readonly mcpServers: ReadonlyArray<{
    readonly name: string;
    readonly hasStdioTransport: boolean;
    readonly unsupported?: true;
  }>;
  readonly bundleCapabilities: ReadonlyArray<string>;
  readonly httpRouteCount: number;
  readonly registrations: ReadonlyArray<{
    readonly method: Method;
    readonly names: ReadonlyArray<string>;
    readonly active: boolean;
    readonly reason?: string;
  }>;
  readonly diagnostics: ReadonlyArray<Diagnostic>;
  readonly policy: HookSettings;
  /** The diagnostics that say what would not work on today's OpenClaw. */
  readonly compatibility: ReadonlyArray<Diagnostic>;
  readonly install: TrackedInstall | undefined;
}

const only = <M extends Method>(own: ReadonlyArray<Registration>, method: M): ReadonlyArray<Registration<M>> =>
  own.filter((registration) => registration.method === method) as unknown as ReadonlyArray<Registration<M>>;

/** What the manifest says a plugin will register. It stands in until the plugin is imported. */
const promised = ({ manifest }: CatalogEntry): ReadonlyArray<Pick<Registration, "method" | "names">> =>
  methods.map((method) => {
    const named: Partial<Record<Method, ReadonlyArray<string>>> = {
      registerTool: declared(manifest, "tools"),
      registerChannel: manifest.channels,
      registerProvider: manifest.providers,
      registerCliBackend: manifest.cliBackends,
      registerCli: manifest.cliCommands?.map(({ name }) => name),
    };
    const contract = rowFor(method).listedAs?.replace(/Ids$/, "s");
    return { method, names: named[method] ?? (contract ? declared(manifest, contract) : undefined) ?? [] };
  });

const listsOf = (registrations: ReadonlyArray<Pick<Registration, "method" | "names">>): NameLists => {
  const lists: Record<string, string[]> = Object.fromEntries(
    methods.flatMap((method) => rowFor(method).listedAs ?? []).map((key) => [key, []]),
  );
  for (const { method, names } of registrations) lists[rowFor(method).listedAs ?? ""]?.push(...names);
  return lists as unknown as NameLists;
};

/** `tools` are the plugin's tools as they were built, and `diagnostics` are its own. */
export const reportOn = (
  plugin: CatalogEntry,
  { registry, outcomes }: Snapshot,
  tools: ReadonlyArray<ToolEntry>,
  diagnostics: ReadonlyArray<Diagnostic>,
): PluginReport => {
  const { id, manifest, enablement, bundle } = plugin;
  const outcome = outcomes.get(id);
  const owner = outcome?.status === "loaded" ? outcome.owner : undefined;
  const off = outcome?.status === "disabled" ? outcome : enablement.enabled ? undefined : enablement;
  const own = registeredBy(registry, id);
  const offered = owner ? own : promised(plugin);
  const lists: NameLists = { ...listsOf(offered), ...(owner && { toolNames: tools.flatMap((tool) => tool.names) }) };
  const capabilities = capabilitiesOf(owner ?? { manifest, kinds: kindsOf(manifest.kind) }, offered);
  const compatibility = diagnostics.filter(({ code }) => code === "plugin_not_portable");
  const dependencies = plugin.dependencies?.() ?? [];
  const missing = dependencies.filter(({ installed }) => !installed).map(({ name }) => name);
  const httpRoutes = only(own, "registerHttpRoute").length + only(own, "registerHttpHandler").length;
  return {
    plugin: {
      id,
      name: owner?.name ?? manifest.name ?? id,
      version: owner?.version ?? manifest.version ?? plugin.packageVersion,
      description: owner?.description ?? manifest.description,
      packageName: plugin.packageName,
      format: bundle ? "bundle" : "openclaw",
      ...(bundle && { bundleFormat: bundle.format, bundleCapabilities: bundle.capabilities }),
      kind: manifest.kind ?? owner?.kinds[0],
      source: plugin.source,
      rootDir: plugin.rootDir,
      origin: plugin.origin,
      trust: { origin: plugin.origin },
      compat: [...new Set(compatibility.map(({ code }) => code))],
      enabled: !off,
      explicitlyEnabled: enablement.enabled && enablement.explicit,
      required: plugin.required,
      activationReason: (off ?? enablement).reason,
      activationFix: off?.fix,
      status: off ? "disabled" : outcome?.status === "error" ? "error" : "loaded",
      imported: owner !== undefined && !bundle,
      error: outcome?.status === "error" ? locatedMessage(outcome.problem) : undefined,
      ...lists,
      httpRoutes,
      hookCount: only(own, "on").length,
      configSchema: !bundle,
      contracts: manifest.contracts,
      dependencyStatus: { hasDependencies: dependencies.length > 0, installed: missing.length === 0, missing },
    },
    shape: classify(capabilities, own),
    capabilityMode: capabilities.length > 1 ? "hybrid" : capabilities.length === 1 ? "plain" : "none",
    capabilityCount: capabilities.length,
    capabilities,
    typedHooks: only(own, "on")
      .map(({ args: [name, , options] }) => ({
        name,
        ...(options?.priority !== undefined && { priority: options.priority }),
      }))
      .sort((a, b) => a.name.localeCompare(b.name)),
    customHooks: only(own, "registerHook").map(({ names, args: [events] }) => ({
      name: names.join(),
      events: [events].flat(),
    })),
    tools,
    commands: lists.commands,
    cliCommands: lists.cliCommands,
    services: lists.services,
    gatewayDiscoveryServices: lists.gatewayDiscoveryServiceIds ?? [],
    gatewayMethods: lists.gatewayMethods,
    mcpServers: (plugin.mcpServers ?? []).map(({ name, entry }) => {
      const { endpoint } = readEntry(entry, []);
      return { name, hasStdioTransport: endpoint?.transport === "stdio", ...(!endpoint && { unsupported: true }) };
    }),
    bundleCapabilities: bundle?.capabilities ?? [],
    httpRouteCount: httpRoutes,
    registrations: own.map((registration) => {
      const reason = whyInactive(registration);
      return { method: registration.calledAs, names: registration.names, active: !reason, ...(reason && { reason }) };
    }),
    diagnostics,
    policy: plugin.entry.hooks ?? {},
    compatibility,
    install: plugin.install,
  };
};
