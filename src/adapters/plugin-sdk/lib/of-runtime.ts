import type { CapabilityRuntime } from "../../../domain/contract/capabilities.js";
import { requireHost } from "./require-host.js";

/** A function of the SDK that is a member of its caller's `api.runtime`. */
export const ofRuntime = <Name extends keyof CapabilityRuntime, Member extends keyof CapabilityRuntime[Name] & string>(
  name: Name,
  member: Member,
): CapabilityRuntime[Name][Member] => {
  const forward = (params: unknown): unknown =>
    (requireHost(member).runtime[name] as Record<string, (params: unknown) => unknown>)[member]?.(params);
  return forward as CapabilityRuntime[Name][Member];
};
