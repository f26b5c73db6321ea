import type { OpenClawPluginApi, OpenClawPluginDefinition, PluginKind } from "../contract/api.js";
import type { ChannelPlugin } from "../contract/channels.js";
import { isRecord, isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { Candidate } from "./candidate.js";
import { kindsOf, type Manifest } from "./manifest.js";

/** What an entry module exports, once it is unwrapped. */
export interface Entry {
  readonly definition: OpenClawPluginDefinition;
  readonly register: (api: OpenClawPluginApi) => unknown;
  /** It has `activate` in place of `register`. */
  readonly legacy: boolean;
  /** What it will load synchronously if it registers its channel. */
  readonly channelFiles?: ReadonlyArray<string>;
}

/** What `defineSetupPluginEntry` and `defineBundledChannelSetupEntry` make. */
interface SetupEntry {
  readonly plugin?: ChannelPlugin;
  loadSetupPlugin?(): ChannelPlugin;
  setChannelRuntime?(runtime: OpenClawPluginApi["runtime"]): void;
  registerSetupRuntime?(api: OpenClawPluginApi): unknown;
}

const registerSetupEntry = (entry: SetupEntry, api: OpenClawPluginApi): unknown => {
  api.registerChannel({ plugin: (entry.loadSetupPlugin?.() ?? entry.plugin) as ChannelPlugin });
  entry.setChannelRuntime?.(api.runtime);
  return api.registrationMode === "setup-runtime" ? entry.registerSetupRuntime?.(api) : undefined;
};

/** Bundlers nest the real export under `default` or `module`, more than once. */
const MAX_WRAPPING = 4;

/** `setup`: a setup entry counts too, and the host registers that channel for it. */
export const findEntry = (exported: unknown, setup: boolean, depth = 0): Entry | undefined => {
  if (typeof exported === "function") return { definition: {}, register: (api) => exported(api), legacy: false };
  if (!isRecord(exported) || depth > MAX_WRAPPING) return undefined;
  const inner = findEntry(exported.default, setup, depth + 1) ?? findEntry(exported.module, setup, depth + 1);
  if (inner) return inner;
  const definition = exported as OpenClawPluginDefinition;
  const channelFiles = [exported.channelFiles].flat().filter(isText);
  if (typeof exported.register === "function") {
    return { definition, register: (api) => definition.register?.(api), legacy: false, channelFiles };
  }
  if (typeof exported.activate === "function") {
    return { definition, register: (api) => definition.activate?.(api), legacy: true };
  }
  if (!setup || !(isRecord(exported.plugin) || typeof exported.loadSetupPlugin === "function")) return undefined;
  return {
    definition: {},
    register: (api) => registerSetupEntry(exported as SetupEntry, api),
    legacy: false,
    channelFiles,
  };
};

/** The registrations that an entry makes by its fields. They count in `full` mode only. */
export const registerFields = (definition: OpenClawPluginDefinition, api: OpenClawPluginApi): void => {
  if (definition.reload) api.registerReload(definition.reload);
  for (const command of definition.nodeHostCommands ?? []) api.registerNodeHostCommand(command);
  for (const collector of definition.securityAuditCollectors ?? []) api.registerSecurityAuditCollector(collector);
};

/** An entry's id is its manifest's. In a package with several entries it may be `<id>/<file name>`. */
export const checkEntryId = (
  { definition: { id } }: Entry,
  { manifest, code }: Pick<Candidate, "manifest" | "code">,
  file: string | undefined,
): Problem | undefined => {
  const several = "files" in code && code.files.main.length > 1;
  const stem = file?.replace(/^.*[\\/]|\.[^.]*$/g, "");
  if (id === undefined || id === manifest.id || (several && id === `${manifest.id}/${stem}`)) return undefined;
  return {
    code: "plugin_entry_invalid",
    message: `The entry's id is ${JSON.stringify(id)}, but the manifest's is "${manifest.id}".`,
    fix: "Give both the same id.",
  };
};

/** The manifest's `kind` counts. The entry's is a fall-back for manifests that have none. */
export const settleKinds = (
  manifest: Manifest,
  definition: OpenClawPluginDefinition,
): { readonly kinds: ReadonlyArray<PluginKind>; readonly mismatch?: Problem } => {
  const kinds = kindsOf(manifest.kind ?? definition.kind);
  if (definition.kind === undefined || kindsOf(definition.kind).join() === kinds.join()) return { kinds };
  const message = `The entry's kind, ${JSON.stringify(definition.kind)}, is not the manifest's, which is the one that counts.`;
  return { kinds, mismatch: { code: "plugin_kind_mismatch", message, fix: "Take kind out of the entry." } };
};
