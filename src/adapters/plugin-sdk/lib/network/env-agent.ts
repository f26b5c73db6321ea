/** An undici agent for a channel's own client, which follows the environment's proxy settings. It is not guarded. */
import { createRequire } from "node:module";
import type { EnvHttpProxyAgent } from "undici";
import { currentEnv, type Env } from "../files/home.js";
import { resolveEnvHttpProxyUrl } from "./env-proxy.js";

/** Nothing if the environment names no proxy. */
export const resolveEnvHttpProxyAgentOptions = (
  env: Env = currentEnv(),
): { httpProxy?: string; httpsProxy?: string } | undefined => {
  const forAll = (env.all_proxy ?? env.ALL_PROXY)?.trim() || undefined;
  const httpProxy = resolveEnvHttpProxyUrl("http", env) ?? forAll;
  const httpsProxy = resolveEnvHttpProxyUrl("https", env) ?? forAll;
  return httpsProxy ? { httpProxy, httpsProxy } : undefined;
};

export const createHttp1EnvHttpProxyAgent = (
  options?: EnvHttpProxyAgent.Options,
  timeoutMs?: number,
  env: Env = currentEnv(),
): EnvHttpProxyAgent => {
  const undici: typeof import("undici") = createRequire(import.meta.url)("undici/index.js");
  return new undici.EnvHttpProxyAgent({
    noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
    ...options,
    ...(timeoutMs !== undefined && { connectTimeout: timeoutMs, headersTimeout: timeoutMs, bodyTimeout: timeoutMs }),
    allowH2: false,
  });
};
