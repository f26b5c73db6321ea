/**
 * Every SDK subpath. The loader, the package's export map and the compatibility page all follow from this table.
 *
 * - `public`: exported, with types.
 * - `deprecated`: the same, but today's OpenClaw no longer has it.
 * - `private`: exported without types. OpenClaw's own plugins use it, and it promises others nothing.
 * - `test-only`: never exported or served.
 */
export type SubpathStatus = "public" | "deprecated" | "private" | "test-only";

/** The key `index` is the root import, `openclaw/plugin-sdk`. */
export const inventory: Readonly<Record<string, SubpathStatus>> = {
  index: "deprecated",
  "account-id": "public",
  "agent-runtime": "public",
  "async-lock-runtime": "private",
  "boolean-param": "public",
  "channel-actions": "public",
  "channel-config-schema": "public",
  "channel-core": "public",
  "collection-runtime": "public",
  "config-contracts": "public",
  "config-runtime": "public",
  core: "public",
  "dedupe-runtime": "public",
  "diagnostic-flags": "public",
  "error-runtime": "public",
  "extension-shared": "public",
  "global-singleton": "private",
  "json-store": "public",
  "keyed-async-queue": "private",
  "lazy-runtime": "public",
  "media-mime": "public",
  "number-runtime": "private",
  "param-readers": "public",
  "plugin-config-runtime": "public",
  "plugin-entry": "public",
  "provider-auth": "public",
  "provider-auth-api-key": "private",
  "provider-catalog-shared": "private",
  "provider-entry": "private",
  "provider-http": "private",
  "provider-model-shared": "private",
  "provider-onboard": "private",
  "provider-stream-shared": "private",
  "provider-tools": "private",
  "provider-usage": "private",
  "provider-web-fetch": "private",
  "provider-web-fetch-contract": "private",
  "provider-web-search": "private",
  "provider-web-search-config-contract": "private",
  "provider-web-search-contract": "private",
  "runtime-env": "public",
  "runtime-store": "public",
  "secret-file": "public",
  "secret-file-runtime": "private",
  "secret-input": "public",
  "secure-random-runtime": "private",
  "session-catalog": "public",
  "ssrf-runtime": "public",
  "state-paths": "public",
  "string-coerce-runtime": "public",
  "string-normalization-runtime": "private",
  "temp-path": "public",
  "text-utility-runtime": "private",
  "tool-plugin": "public",
  "tool-results": "public",
  zod: "deprecated",
};
