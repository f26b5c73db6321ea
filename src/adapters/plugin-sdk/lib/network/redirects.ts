/** What a request may carry to the place it is redirected to. */
import { isHarmlessHeader } from "../http/redaction.js";
import { matchesHost, normalizeHostname } from "./hostnames.js";

export interface Hop {
  url: URL;
  method: string;
  headers: Headers;
  body: RequestInit["body"];
}

export interface RedirectOptions {
  /** Lets a body follow a redirect to another origin. Credentials in headers are dropped all the same. */
  allowCrossOriginUnsafeRedirectReplay?: boolean;
  /** Hosts that still get `Authorization` after a redirect to another origin, over HTTPS only. */
  retainAuthorizationRedirectHostnameAllowlist?: string[];
}

export const isRedirect = (status: number): boolean => [301, 302, 303, 307, 308].includes(status);

export const nextHop = (from: Hop, status: number, url: URL, options: RedirectOptions): Hop => {
  const crossesOrigin = url.origin !== from.url.origin;
  const becomesGet = status === 303 ? from.method !== "HEAD" : status <= 302 && from.method === "POST";
  const reads = from.method === "GET" || from.method === "HEAD";
  const dropsBody = !reads && (becomesGet || (crossesOrigin && !options.allowCrossOriginUnsafeRedirectReplay));
  const retaining = options.retainAuthorizationRedirectHostnameAllowlist;
  const keepsAuthorization =
    url.protocol === "https:" && (retaining?.includes("*") || matchesHost(normalizeHostname(url.hostname), retaining));
  const keeps = (name: string): boolean => {
    if (dropsBody && (name.startsWith("content-") || name === "transfer-encoding")) return false;
    return !crossesOrigin || isHarmlessHeader(name) || (name === "authorization" && keepsAuthorization);
  };
  return {
    url,
    method: becomesGet ? "GET" : from.method,
    headers: new Headers([...from.headers].filter(([name]) => keeps(name))),
    body: dropsBody ? undefined : from.body,
  };
};
