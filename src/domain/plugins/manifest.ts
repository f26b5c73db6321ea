import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import type { PluginKind } from "../contract/api.js";
import { childrenOf, type Issue } from "../data.js";
import { decode, recordOf, Strings, section } from "../decode.js";

/** In order of preference. The last two are names that OpenClaw once had. */
export const PRODUCT_NAMES = ["openclaw", "clawdbot", "moltbot"] as const;

export const MAX_MANIFEST_BYTES = 256 * 1024;

const RESERVED_IDS = ["node-mcp", "__proto__", "constructor", "prototype"];

const JsonSchema = recordOf(Schema.Unknown);

/** The fields of `openclaw.plugin.json` that Chela reads. Others are let through unchecked. */
export const Manifest = Schema.extend(
  Schema.Struct({
    id: Schema.Trim.pipe(
      Schema.filter((id) => (id === "" ? "must not be blank" : !RESERVED_IDS.includes(id) || "is reserved")),
      // It goes into file names and stored keys.
      Schema.filter(
        (id) => !/[\p{Cc}\p{Cs}]/u.test(id) || "must have no control character or half of a surrogate pair",
      ),
    ),
    configSchema: JsonSchema,
  }),
  section({
    name: Schema.String,
    description: Schema.String,
    version: Schema.String,
    kind: Schema.Union(Schema.String, Strings),
    enabledByDefault: Schema.Boolean,
    enabledByDefaultOnPlatforms: Strings,
    legacyPluginIds: Strings,
    requiresPlugins: Strings,
    autoEnableWhenConfiguredProviders: Strings,
    activation: section({
      onStartup: Schema.Boolean,
      onCapabilities: Strings,
      onCommands: Strings,
      onChannels: Strings,
      onProviders: Strings,
      onAgentHarnesses: Strings,
    }),
    commandAliases: Schema.Array(Schema.Union(Schema.String, section({ name: Schema.String }))),
    setup: section({
      requiresRuntime: Schema.Boolean,
      providers: Schema.Array(section({ id: Schema.String, authMethods: Strings, envVars: Strings })),
      cliBackends: Strings,
    }),
    channels: Strings,
    channelEnvVars: recordOf(Strings),
    providers: Strings,
    providerAuthEnvVars: recordOf(Strings),
    providerAuthAliases: recordOf(Schema.Unknown),
    providerAuthChoices: Schema.Array(
      section({
        provider: Schema.String,
        method: Schema.String,
        choiceId: Schema.String,
        choiceLabel: Schema.String,
        choiceHint: Schema.String,
        optionKey: Schema.String,
      }),
    ),
    modelCatalog: recordOf(Schema.Unknown),
    modelSupport: section({ modelPrefixes: Strings, modelPatterns: Strings }),
    modelIdNormalization: recordOf(Schema.Unknown),
    cliBackends: Strings,
    skills: Strings,
    mcpServers: recordOf(Schema.Unknown),
    cliCommands: Schema.Array(Schema.Struct({ name: Schema.String, description: Schema.optional(Schema.String) })),
    channelConfigs: recordOf(section({ schema: JsonSchema, uiHints: Schema.Unknown })),
    contracts: recordOf(Schema.Unknown).pipe(
      Schema.filter((contracts) =>
        Object.entries(contracts)
          .filter(([key, list]) => GATES.includes(key) && !Schema.is(Strings)(list))
          .map(([key]) => ({ path: [key], message: "must be a list of strings" })),
      ),
    ),
    toolMetadata: recordOf(section({ optional: Schema.Boolean })),
    configContracts: section({
      secretInputs: section({ paths: Schema.Array(section({ path: Schema.String })) }),
      dangerousFlags: Schema.Array(section({ path: Schema.String, equals: Schema.Unknown })),
    }),
    uiHints: Schema.Unknown,
  }),
);

export type Manifest = typeof Manifest.Type;

/** The `contracts` lists that refuse what they leave out. A malformed one must not read as an absent one. */
const GATES = [
  "tools",
  "trustedToolPolicies",
  "agentToolResultMiddleware",
  "embeddingProviders",
  "memoryEmbeddingProviders",
  "workerProviders",
  "embeddedExtensionFactories",
];

/** Fields that a plugin cannot load without, or that would let more through if they were dropped. */
const ESSENTIAL: ReadonlyArray<unknown> = [
  undefined,
  "id",
  "configSchema",
  "contracts",
  "toolMetadata",
  "channelConfigs",
];

/** Any other field that is malformed is left out, as on OpenClaw, and named in `dropped`. */
export const decodeManifest = (
  value: unknown,
): Either.Either<{ readonly manifest: Manifest; readonly dropped: ReadonlyArray<Issue> }, ReadonlyArray<Issue>> =>
  Either.match(decode(Manifest, value), {
    onRight: (manifest) => Either.right({ manifest, dropped: [] }),
    onLeft: (issues) => {
      const fatal = issues.filter(({ path }) => ESSENTIAL.includes(path[0]));
      if (fatal.length > 0) return Either.left(fatal);
      const kept = childrenOf(value).filter(([key]) => !issues.some(({ path }) => path[0] === key));
      // Of a large manifest, one issue is told at a time.
      return Either.map(decodeManifest(Object.fromEntries(kept)), ({ manifest, dropped }) => ({
        manifest,
        dropped: [...issues, ...dropped],
      }));
    },
  });

/** `contracts.<key>`, or nothing where the manifest has no such list. */
export const declared = (manifest: Manifest, key: string): ReadonlyArray<string> | undefined => {
  const list = manifest.contracts?.[key];
  return Array.isArray(list) ? list.filter((id) => typeof id === "string").map((id) => id.trim()) : undefined;
};

export const kindsOf = (kind: unknown): ReadonlyArray<PluginKind> =>
  (["memory", "context-engine"] as const).filter((known) => [kind].flat().includes(known));

/**
 * What can be told of a manifest that cannot be read: whose it is, and whether it guards tools. The second makes the
 * plugin required, so that a typo in a policy's manifest does not switch the policy off.
 */
export const salvageManifest = (text: string, fallbackId: string): Manifest => ({
  id: /(?:^|[\s{,])["']?id["']?\s*:\s*["']([^"'\n]+)["']/.exec(text)?.[1] ?? fallbackId,
  configSchema: {},
  ...(text.includes("trustedToolPolicies") && { contracts: { trustedToolPolicies: ["(unreadable)"] } }),
});
