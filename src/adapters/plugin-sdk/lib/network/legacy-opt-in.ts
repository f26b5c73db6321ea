/** A channel's `allowPrivateNetwork` has become `network.dangerouslyAllowPrivateNetwork`. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { asBoolean } from "../coerce/booleans.js";
import { asNonArrayRecord, isRecord } from "../coerce/records.js";

type Entry = Record<string, unknown>;

const NEW_KEY = "network.dangerouslyAllowPrivateNetwork";

export const hasLegacyFlatAllowPrivateNetworkAlias = (value: unknown): boolean =>
  isRecord(value) && Object.hasOwn(value, "allowPrivateNetwork");

/** Where both are set, the newer key wins. */
export const migrateLegacyFlatAllowPrivateNetworkAlias = (params: {
  entry: Entry;
  pathPrefix: string;
  changes: string[];
}): { entry: Entry; changed: boolean } => {
  if (!hasLegacyFlatAllowPrivateNetworkAlias(params.entry)) return { entry: params.entry, changed: false };
  const { allowPrivateNetwork: older, network: given, ...entry } = params.entry;
  const { dangerouslyAllowPrivateNetwork: newer, ...network } = asNonArrayRecord(given);
  const value = asBoolean(newer) ?? asBoolean(older) ?? (newer === undefined ? older : newer);
  if (value !== undefined) network.dangerouslyAllowPrivateNetwork = value;
  params.changes.push(`${params.pathPrefix}: allowPrivateNetwork is now ${NEW_KEY}.`);
  return { entry: Object.keys(network).length > 0 ? { ...entry, network } : entry, changed: true };
};

export const createLegacyPrivateNetworkDoctorContract = ({ channelKey }: { channelKey: string }) => {
  const path = ["channels", channelKey];
  const prefix = path.join(".");
  const advice = (where: string): string => `In ${where}, rename allowPrivateNetwork to ${NEW_KEY}.`;
  return {
    legacyConfigRules: [
      { path, message: advice(prefix), match: hasLegacyFlatAllowPrivateNetworkAlias },
      {
        path: [...path, "accounts"],
        message: advice(`each of ${prefix}.accounts`),
        match: (accounts: unknown) =>
          Object.values(asNonArrayRecord(accounts)).some(hasLegacyFlatAllowPrivateNetworkAlias),
      },
    ],
    normalizeCompatibilityConfig({ cfg }: { cfg: OpenClawConfig }): { config: OpenClawConfig; changes: string[] } {
      const changes: string[] = [];
      const migrate = (entry: unknown, pathPrefix: string): unknown =>
        isRecord(entry) ? migrateLegacyFlatAllowPrivateNetworkAlias({ entry, pathPrefix, changes }).entry : entry;
      const section = { ...asNonArrayRecord(migrate(getIn(cfg, path), prefix)) };
      if (isRecord(section.accounts)) {
        const accounts = Object.entries(section.accounts);
        section.accounts = Object.fromEntries(
          accounts.map(([id, one]) => [id, migrate(one, `${prefix}.accounts.${id}`)]),
        );
      }
      return {
        config: changes.length > 0 ? { ...cfg, channels: { ...cfg.channels, [channelKey]: section } } : cfg,
        changes,
      };
    },
  };
};
