export type { OpenClawConfig } from "../../domain/contract/values.js";

/** Where people reach the gateway from outside, if the config says. */
export const resolveGatewayPublicOrigin = (config?: { gateway?: unknown } | null): string | undefined => {
  const given: unknown = Object(config?.gateway).publicOrigin;
  const origin = typeof given === "string" && URL.canParse(given) ? new URL(given).origin : "";
  return /^https?:/.test(origin) ? origin : undefined;
};
