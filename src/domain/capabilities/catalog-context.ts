import type { Open } from "../contract/values.js";
import type { Owner } from "../plugins/owner.js";

/** What a provider's factory is handed, by the SDK subpath that has each. */
const MEMBERS: Readonly<Record<string, ReadonlyArray<string>>> = {
  "provider-auth": [
    "isProviderApiKeyConfigured",
    "isProviderAuthProfileConfigured",
    "resolveProviderAuthProfileApiKey",
  ],
  "provider-auth-runtime": ["resolveApiKeyForProvider"],
  "agent-runtime": ["resolveAgentDir"],
  "realtime-transcription": ["createRealtimeTranscriptionWebSocketSession"],
  "provider-http": [
    "resolveProviderRequestHeaders",
    "createProviderHttpError",
    "readProviderJsonResponse",
    "readProviderTextResponse",
  ],
  "proxy-capture": ["captureWsEvent", "createDebugProxyWebSocketAgent", "resolveDebugProxySettings"],
  "ssrf-runtime": ["fetchWithSsrFGuard"],
  "error-runtime": ["formatErrorMessage"],
  "runtime-env": ["warn"],
  "logging-core": ["redactSensitiveText"],
};

/** Making a provider loads no SDK code: each member loads its subpath when it is called. */
export const catalogContext = ({ sdk }: Owner): Open => {
  const member =
    (subpath: string, name: string) =>
    (...args: unknown[]): unknown => {
      const found = sdk?.(subpath)?.[name];
      if (typeof found === "function") return found(...args);
      throw Object.assign(new Error(`This host lacks openclaw/plugin-sdk/${subpath}#${name}.`), {
        code: "sdk_symbol_missing",
      });
    };
  return Object.fromEntries(
    Object.entries(MEMBERS).flatMap(([subpath, names]) => names.map((name) => [name, member(subpath, name)])),
  );
};
