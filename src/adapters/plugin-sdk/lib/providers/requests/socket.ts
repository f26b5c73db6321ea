/** A WebSocket to a provider, under the same rules as its HTTP requests. */
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import type { ClientOptions, WebSocket } from "ws";
import { currentEnv } from "../../files/home.js";
import { envProxyFor } from "../../network/env-proxy.js";
import { normalizeHostname, parseHttpUrl } from "../../network/hostnames.js";
import {
  resolveSsrFPolicyForUrl,
  type SsrFPolicy,
  ssrfPolicyFromHttpBaseUrlAllowedOrigin,
} from "../../network/policy.js";
import { assertHostnameAllowed, resolvePinnedHostnameWithPolicy } from "../../network/resolve.js";
import { type PinnedDispatcherPolicy, parseProxyUrl } from "../../network/route.js";
import { anySignal, buildTimeoutAbortSignal } from "../../timing/timeout-signal.js";

interface SocketParams {
  url: string;
  baseUrl: string;
  headers?: RequestInit["headers"];
  dispatcherPolicy?: PinnedDispatcherPolicy;
  allowPrivateNetwork?: boolean;
  trustConfiguredBaseUrlOrigin?: boolean;
  /** Until the socket is open. */
  timeoutMs?: number;
  /** For the socket's whole life. */
  signal?: AbortSignal;
  maxPayloadBytes?: number;
}

const asHttp = (url: string): string => url.replace(/^ws/i, "http");

const tunnel = async (proxy: URL, target: URL, options: object): Promise<Socket> => {
  const path = `${target.hostname}:${target.port || (target.protocol === "https:" ? 443 : 80)}`;
  const signIn = proxy.username && btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  const headers = { host: path, ...(signIn && { "proxy-authorization": `Basic ${signIn}` }) };
  const send = proxy.protocol === "https:" ? httpsRequest : httpRequest;
  const request = send(proxy.origin, { ...options, method: "CONNECT", path, headers, agent: false }).end();
  const [{ statusCode }, socket] = await once(request, "connect");
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy at ${proxy.origin} refused a tunnel to ${path} (HTTP ${statusCode}).`);
};

/** The environment's proxy is trusted to resolve the target. On any other route its addresses are checked here. */
const routeTo = async (target: URL, params: SocketParams, signal?: AbortSignal): Promise<ClientOptions> => {
  const via = params.dispatcherPolicy;
  const policy: SsrFPolicy | undefined = resolveSsrFPolicyForUrl(target, {
    ...(params.trustConfiguredBaseUrlOrigin && ssrfPolicyFromHttpBaseUrlAllowedOrigin(asHttp(params.baseUrl))),
    allowPrivateNetwork: params.allowPrivateNetwork,
  });
  const tls = via?.mode === "explicit-proxy" ? {} : via?.connect;
  const ambient = !via || via.mode === "env-proxy" ? envProxyFor(target, currentEnv()) : undefined;
  const proxyUrl = via?.mode === "explicit-proxy" ? via.proxyUrl : ambient;
  const host = assertHostnameAllowed(target.hostname, policy);
  const pinned = ambient && !via ? undefined : await resolvePinnedHostnameWithPolicy(host, { policy, signal });
  if (!proxyUrl) return { ...tls, lookup: pinned?.lookup } as ClientOptions;

  const proxy = parseProxyUrl(proxyUrl, false);
  const allowPrivateNetwork = via?.mode !== "explicit-proxy" || via.allowPrivateProxy || params.allowPrivateNetwork;
  const { lookup } = await resolvePinnedHostnameWithPolicy(proxy.hostname, { policy: { allowPrivateNetwork }, signal });
  const socket = await tunnel(proxy, target, { ...(via?.mode !== "direct" && via?.proxyTls), lookup, signal });
  const servername = isIP(normalizeHostname(host)) ? undefined : host;
  const secured = target.protocol === "https:" ? connectTls({ socket, host, servername, ...tls }) : socket;
  return { createConnection: () => secured };
};

/** Resolves while the socket is still connecting, so the caller must listen for `error` and `open` at once. */
export const openProviderWebSocket = async (params: SocketParams): Promise<WebSocket> => {
  const target = parseHttpUrl(asHttp(params.url));
  if (!target) throw new Error("The socket's URL is not a valid ws:// or wss:// URL.");
  const opening = buildTimeoutAbortSignal({ timeoutMs: params.timeoutMs, operation: "connecting", url: target.href });
  const signal = anySignal(opening.signal, params.signal);
  try {
    const { WebSocket } = await import("ws");
    const socket = new WebSocket(target.href.replace(/^http/, "ws"), {
      headers: Object.fromEntries(new Headers(params.headers)),
      maxPayload: params.maxPayloadBytes ?? 16 * 1024 * 1024,
      perMessageDeflate: false,
      ...(await routeTo(target, params, signal)),
    });
    const end = (): void => socket.terminate();
    signal?.addEventListener("abort", end);
    socket.once("open", opening.cleanup).once("close", () => {
      opening.cleanup();
      signal?.removeEventListener("abort", end);
    });
    return socket;
  } catch (error) {
    opening.cleanup();
    throw error;
  }
};
