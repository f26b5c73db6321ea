/** A channel's `secrets` adapter: where in its section secrets may be, and the collector that finds them. */
import { DEFAULT_ACCOUNT_ID } from "../../account-id.js";
import type { ResolverContext } from "./assignments.js";
import { collectAt, collectSimpleChannelFieldAssignments, getChannelSurface } from "./channel-fields.js";
import type { SecretDefaults } from "./secret-input.js";

interface Target {
  targetType: string;
  targetTypeAliases?: string[];
  secretShape: "secret_input" | "sibling_ref";
  expectedResolvedValue: "string" | "string-or-object";
  accountIdPathSegmentIndex?: number;
}

export interface ChannelSecretTargetPathSpec extends Partial<Target> {
  path: string;
  refPath?: string;
}

export interface SecretTargetRegistryEntry extends Target {
  id: string;
  configFile: string;
  pathPattern: string;
  refPathPattern?: string;
  includeInPlan: boolean;
  includeInConfigure: boolean;
  includeInAudit: boolean;
}

type Specs = readonly (string | ChannelSecretTargetPathSpec)[];

const entriesUnder = (prefix: string, specs: Specs = []): SecretTargetRegistryEntry[] =>
  specs.map((spec) => {
    const { path, refPath, ...given } =
      typeof spec === "string" ? ({ path: spec } as ChannelSecretTargetPathSpec) : spec;
    const id = `${prefix}.${path}`;
    return {
      ...given,
      id,
      targetType: given.targetType ?? id,
      configFile: "openclaw.json",
      pathPattern: id,
      ...(refPath && { refPathPattern: `${prefix}.${refPath}` }),
      secretShape: given.secretShape ?? "secret_input",
      expectedResolvedValue: given.expectedResolvedValue ?? "string",
      includeInPlan: true,
      includeInConfigure: true,
      includeInAudit: true,
    };
  });

export const createChannelSecretTargetRegistryEntries = (params: {
  channelKey: string;
  account?: Specs;
  channel?: Specs;
}): SecretTargetRegistryEntry[] => [
  ...entriesUnder(`channels.${params.channelKey}.accounts.*`, params.account),
  ...entriesUnder(`channels.${params.channelKey}`, params.channel),
];

export const createSimpleChannelSecretContract = (params: {
  channelKey: string;
  label: string;
  accountFields: readonly string[];
  channelFields: readonly string[];
  mode:
    | "account-inheritance"
    | "channel-surface"
    | "channel-only"
    | { kind: "surface-inheritance"; collectionFields: readonly string[] };
}) => {
  const { channelKey, label, accountFields: account, channelFields: channel, mode } = params;
  return {
    secretTargetRegistryEntries: createChannelSecretTargetRegistryEntries({ channelKey, account, channel }),
    collectRuntimeConfigAssignments: (given: {
      config: { channels?: Record<string, unknown> };
      defaults?: SecretDefaults;
      context: ResolverContext;
    }): void => {
      const found = getChannelSurface(given.config, channelKey);
      if (!found) return;
      for (const field of typeof mode === "string" ? new Set([...account, ...channel]) : mode.collectionFields) {
        const secret = {
          ...found,
          channelKey,
          field,
          defaults: given.defaults,
          context: given.context,
          topInactiveReason: `no ${label} account that is enabled uses it.`,
          accountInactiveReason: `this ${label} account is off.`,
        };
        if (mode !== "channel-only") collectSimpleChannelFieldAssignments(secret);
        else collectAt(secret, [], found.surface.channelEnabled ? [DEFAULT_ACCOUNT_ID] : [], `${label} is off.`);
      }
    },
  };
};
