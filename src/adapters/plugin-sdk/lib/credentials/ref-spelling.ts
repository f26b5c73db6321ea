import { PROVIDER_NAME, SECRET_IDS } from "../../../../domain/config/secret-ref.js";
import type { OpenClawConfig, SecretRef } from "../../../../domain/contract/values.js";
import { getIn } from "../../../../domain/data.js";
import { isSecretRef } from "./secret-input.js";

export const isValidSecretRef = (ref: SecretRef): boolean =>
  isSecretRef(ref) && PROVIDER_NAME.test(ref.provider) && SECRET_IDS[ref.source].test(ref.id);

/** Whether the reference is served by the plain environment, with no provider's settings in between. */
export const isBuiltInDefaultSecretProviderRef = (config: OpenClawConfig | undefined, ref: SecretRef): boolean =>
  ref.source === "env" &&
  ref.provider === (getIn(config, ["secrets", "defaults", "env"]) ?? "default") &&
  getIn(config, ["secrets", "providers", ref.provider, "source"]) !== "env";

/** Whether `secrets.providers` lets this provider read this variable. */
export const canResolveEnvSecretRefInReadOnlyPath = (params: {
  cfg?: OpenClawConfig;
  provider: string;
  id: string;
}): boolean => {
  const { cfg, provider, id } = params;
  const settings = getIn(cfg, ["secrets", "providers", provider]);
  if (settings === undefined) return isBuiltInDefaultSecretProviderRef(cfg, { source: "env", provider, id });
  if (getIn(settings, ["source"]) !== "env") return false;
  const allowlist = getIn(settings, ["allowlist"]);
  return allowlist === undefined || (Array.isArray(allowlist) && allowlist.includes(id));
};
