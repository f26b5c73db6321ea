/** `models.providers.<id>.request`: the user's headers, sign-in, proxy and TLS for a provider's requests. */
import { definedFields, lowered } from "../../../../../domain/data.js";
import { asBoolean } from "../../coerce/booleans.js";
import { asNonArrayRecord } from "../../coerce/records.js";
import { normalizeOptionalString } from "../../coerce/strings.js";
import { normalizeResolvedSecretInputString } from "../../credentials/secret-input.js";
import { joinHeaders } from "../../http/headers.js";
import { normalizeBaseUrl } from "../../http/requests.js";
import type { PinnedDispatcherPolicy } from "../../network/route.js";
import { keepFields, mapFields, unlessEmpty } from "../fields.js";
import { resolveProviderEndpoint } from "./endpoints.js";

type HeaderMap = Record<string, string>;

interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
  passphrase?: string;
  serverName?: string;
  insecureSkipVerify?: boolean;
}

export interface RequestSettings {
  headers?: HeaderMap;
  auth?:
    | { mode: "provider-default" }
    | { mode: "authorization-bearer"; token: string }
    | { mode: "header"; headerName: string; value: string; prefix?: string };
  proxy?: { mode: "env-proxy"; tls?: Tls } | { mode: "explicit-proxy"; url: string; tls?: Tls };
  tls?: Tls;
  allowPrivateNetwork?: boolean;
}

const secret = (value: unknown, path: string): string | undefined =>
  normalizeResolvedSecretInputString({ value, path: `request.${path}` });

const readTls = (given: unknown, path: string): Tls | undefined => {
  const { ca, cert, key, passphrase, serverName, insecureSkipVerify } = asNonArrayRecord(given);
  return unlessEmpty({
    ...mapFields({ ca, cert, key, passphrase }, (value, name) => secret(value, `${path}.${name}`)),
    serverName: normalizeOptionalString(serverName),
    insecureSkipVerify: asBoolean(insecureSkipVerify),
  });
};

const readAuth = (given: unknown): RequestSettings["auth"] => {
  const { mode, ...auth } = asNonArrayRecord(given);
  if (mode === "provider-default") return { mode };
  if (mode === "authorization-bearer") {
    const token = secret(auth.token, "auth.token");
    return token ? { mode, token } : undefined;
  }
  if (mode !== "header") return undefined;
  const [headerName, value] = [normalizeOptionalString(auth.headerName), secret(auth.value, "auth.value")];
  const prefix = normalizeOptionalString(auth.prefix);
  return headerName && value ? definedFields({ mode, headerName, value, prefix }) : undefined;
};

const readProxy = (given: unknown): RequestSettings["proxy"] => {
  const { mode, ...proxy } = asNonArrayRecord(given);
  const [url, tls] = [normalizeOptionalString(proxy.url), readTls(proxy.tls, "proxy.tls")];
  if (mode === "env-proxy") return definedFields({ mode, tls });
  return mode === "explicit-proxy" && url ? definedFields({ mode, url, tls }) : undefined;
};

/** Leaves out what is blank or malformed. A secret reference that was never resolved throws. */
export const sanitizeConfiguredModelProviderRequest = (given: unknown): RequestSettings | undefined => {
  const { headers, auth, proxy, tls, allowPrivateNetwork } = asNonArrayRecord(given);
  const values = mapFields(asNonArrayRecord(headers), (value, name) => secret(value, `headers.${name}`));
  return unlessEmpty({
    headers: unlessEmpty(values) as HeaderMap | undefined,
    auth: readAuth(auth),
    proxy: readProxy(proxy),
    tls: readTls(tls, "tls"),
    allowPrivateNetwork: asBoolean(allowPrivateNetwork),
  });
};

export const mergeHeaders = (...sources: Array<HeaderMap | undefined>): HeaderMap | undefined =>
  unlessEmpty(joinHeaders(...sources));

const withSignIn = (headers: HeaderMap | undefined, auth: RequestSettings["auth"]): HeaderMap | undefined => {
  if (auth?.mode === "authorization-bearer") return mergeHeaders(headers, { Authorization: `Bearer ${auth.token}` });
  if (auth?.mode !== "header") return headers;
  const others = keepFields(headers ?? {}, (name) => lowered(name) !== "authorization");
  return mergeHeaders(others, { [auth.headerName]: `${auth.prefix?.trim() ?? ""}${auth.value}` });
};

export const resolveProviderRequestHeaders = (params: {
  callerHeaders?: HeaderMap;
  defaultHeaders?: HeaderMap;
  /** The user's settings count among the defaults, which win unless this says otherwise. */
  precedence?: "caller-wins" | "defaults-win";
  request?: RequestSettings;
}): HeaderMap | undefined => {
  const { callerHeaders, request } = params;
  const defaults = withSignIn(mergeHeaders(params.defaultHeaders, request?.headers), request?.auth);
  return params.precedence === "caller-wins"
    ? mergeHeaders(defaults, callerHeaders)
    : mergeHeaders(callerHeaders, defaults);
};

const socketOptions = ({ serverName, insecureSkipVerify, ...keys }: Tls = {}): Record<string, unknown> | undefined => {
  if (insecureSkipVerify) {
    const message = "request.tls.insecureSkipVerify is not allowed. Give the server's authority in request.tls.ca.";
    throw Object.assign(new Error(message), { code: "provider_request_invalid" });
  }
  return unlessEmpty({
    ...keys,
    servername: serverName,
    rejectUnauthorized: insecureSkipVerify === false || undefined,
  });
};

const dispatcherPolicyOf = ({ proxy, tls }: RequestSettings = {}): PinnedDispatcherPolicy | undefined => {
  const [connect, proxyTls] = [socketOptions(tls), socketOptions(proxy?.tls)];
  if (!proxy) return connect && { mode: "direct", connect };
  return proxy.mode === "env-proxy"
    ? definedFields({ mode: proxy.mode, connect, proxyTls })
    : definedFields({ mode: proxy.mode, proxyUrl: proxy.url, proxyTls });
};

interface RequestConfigParams {
  baseUrl?: string;
  defaultBaseUrl: string;
  allowPrivateNetwork?: boolean;
  headers?: RequestInit["headers"];
  defaultHeaders?: HeaderMap;
  request?: RequestSettings;
}

interface RequestConfig {
  baseUrl: string;
  allowPrivateNetwork: boolean;
  headers: Headers;
  dispatcherPolicy?: PinnedDispatcherPolicy;
}

export const resolveProviderHttpRequestConfig = (params: RequestConfigParams): RequestConfig => {
  const { request } = params;
  const baseUrl = normalizeBaseUrl(params.baseUrl, params.defaultBaseUrl);
  if (!baseUrl) {
    const message = "The provider has no address. Set its baseUrl, or give defaultBaseUrl.";
    throw Object.assign(new Error(message), { code: "provider_request_invalid" });
  }
  const callerHeaders = Object.fromEntries(new Headers(params.headers));
  return {
    baseUrl,
    allowPrivateNetwork: params.allowPrivateNetwork ?? request?.allowPrivateNetwork ?? false,
    headers: new Headers(resolveProviderRequestHeaders({ ...params, callerHeaders, precedence: "caller-wins" })),
    dispatcherPolicy: dispatcherPolicyOf(request),
  };
};

/** An address that is no vendor's is the user's own, and may be private unless `allowPrivateNetwork` is `false`. */
export const resolveProviderHttpRequestConfigWithOriginTrust = (
  params: RequestConfigParams,
): RequestConfig & { trustConfiguredBaseUrlOrigin: boolean } => {
  const config = resolveProviderHttpRequestConfig(params);
  const isRefused = (params.allowPrivateNetwork ?? params.request?.allowPrivateNetwork) === false;
  const isOwn = ["custom", "local"].includes(resolveProviderEndpoint(config.baseUrl).endpointClass);
  return { ...config, trustConfiguredBaseUrlOrigin: isOwn && !isRefused };
};
