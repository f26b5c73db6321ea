import { matchesHost } from "./hostnames.js";

/** As in a fetch policy, an empty list restricts nothing. */
export const matchesHostnameAllowlist = (hostname: string, allowlist: ReadonlyArray<string>): boolean =>
  allowlist.length === 0 || matchesHost(hostname, allowlist);
