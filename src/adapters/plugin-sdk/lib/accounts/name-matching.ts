/** Anyone can take another's display name, so an allow-list matches names only where config says so. */
import { asBoolean } from "../coerce/booleans.js";

type NameMatchingConfig = { dangerouslyAllowNameMatching?: boolean } | null | undefined;

export const isDangerousNameMatchingEnabled = (config: NameMatchingConfig): boolean =>
  config?.dangerouslyAllowNameMatching === true;

/** The account's setting, else the channel's. */
export const resolveDangerousNameMatchingEnabled = (input: {
  providerConfig?: NameMatchingConfig;
  accountConfig?: NameMatchingConfig;
}): boolean =>
  asBoolean(input.accountConfig?.dangerouslyAllowNameMatching) ?? isDangerousNameMatchingEnabled(input.providerConfig);
