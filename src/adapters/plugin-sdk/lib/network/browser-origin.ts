import { isLoopbackHost, isPrivateOrLoopbackHost } from "./addresses.js";
import { type Arrival, isLocalDirect } from "./client-address.js";

interface OriginPolicy {
  readonly allowedOrigins?: readonly string[];
  readonly dangerouslyAllowHostHeaderOriginFallback?: boolean;
}

const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/\\?#@\s]+\/?$/i;

/**
 * The request's `Origin`, if a page there may talk to the gateway: it is listed, or is local like its caller, or was
 * served under the same private name. A public name that equals `Host` proves nothing, since its owner can point it
 * at any address.
 */
export const resolveAcceptedBrowserOrigin = ({
  req,
  cfg,
}: {
  req: Arrival;
  cfg?: { readonly gateway?: { readonly controlUi?: OriginPolicy } };
}): string | undefined => {
  const origin = req.headers.origin?.trim() ?? "";
  if (!ORIGIN.test(origin) || !URL.canParse(origin)) return undefined;
  const { protocol, host, hostname } = new URL(origin.toLowerCase());
  const policy = cfg?.gateway?.controlUi;
  const listed = policy?.allowedOrigins?.some((entry) =>
    ["*", `${protocol}//${host}`].includes(entry.trim().toLowerCase()),
  );
  const sameHost = host === req.headers.host?.trim().toLowerCase();
  const near = isLoopbackHost(hostname)
    ? isLocalDirect(req)
    : sameHost && (isPrivateOrLoopbackHost(hostname) || /\.(?:local|ts\.net)$/.test(hostname));
  return listed || near || (sameHost && policy?.dangerouslyAllowHostHeaderOriginFallback === true) ? origin : undefined;
};
