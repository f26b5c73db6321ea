import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

export interface Peer {
  /** The client's address, as trusted proxies tell it. */
  readonly ip: string;
  /** It is on this machine, and came through no proxy. */
  readonly local: boolean;
}

export type SignIn =
  | { readonly ok: true }
  | { readonly ok: false; readonly reason: "missing" | "mismatch" }
  /** It came through a proxy that is not trusted, or that named no client. The secret was not looked at. */
  | { readonly ok: false; readonly reason: "unattributed" }
  | { readonly ok: false; readonly reason: "limited"; readonly retryAfterMs: number };

/** What to tell a client whose sign-in is `unattributed`. */
export const UNATTRIBUTED =
  "The client behind a proxy cannot be told. List the proxy in gateway.trustedProxies, and have it set X-Forwarded-For. " +
  "A loopback or listed address there names no client: from such an address, call the gateway's own port, without that header.";

/** Who may connect. Every entrance asks this one object, so failed sign-ins count across all of them. */
export interface Gatekeeper {
  readonly mode: "token" | "password" | "none";
  peerOf(request: IncomingMessage): Peer;
  /** Whether a socket may be opened from the page that the request names, if it names one. */
  allowsOrigin(request: IncomingMessage): boolean;
  /** `secret` is the token or password that the client gave, by whatever means. */
  signIn(request: IncomingMessage, secret: string | undefined): SignIn;
}

/** The entrances to the host's operations. They are loaded when the first client comes. */
export interface Endpoints {
  /** `POST /rpc`, from a client that has signed in with its bearer header. */
  request(request: IncomingMessage, response: ServerResponse): void;
  /** An upgrade that no plugin took. Nothing about it has been checked. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}
