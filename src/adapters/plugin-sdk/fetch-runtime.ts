export * from "./lib/network/env-agent.js";
export {
  hasEnvHttpProxyConfigured,
  resolveEnvHttpProxyUrl,
  shouldUseEnvHttpProxyForUrl,
} from "./lib/network/env-proxy.js";
export { withTrustedEnvProxyGuardedFetchMode } from "./lib/network/guarded-fetch.js";
export {
  getProxyUrlFromFetch,
  makeProxyFetch,
  resolveFetch,
  wrapFetchWithAbortSignal,
} from "./lib/network/proxy-fetch.js";
export * from "./lib/network/release.js";

/** A check to repeat before each request that reads a chat for the agent. Chela's agent asks for no such reads. */
export const captureChannelReadAuthority = (): (() => void) | undefined => undefined;
