import type { SdkHost } from "../../../domain/contract/runtime.js";
import { findHost } from "./host.js";

/** The caller's host. `symbol` is the SDK function that asks, for the error. */
export const requireHost = (symbol: string): SdkHost => {
  const host = findHost();
  if (host) return host;
  const message = `${symbol} needs a plugin host, and was called outside one. Call it from register() or a handler.`;
  throw Object.assign(new Error(message), { code: "sdk_no_host" });
};
