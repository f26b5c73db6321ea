import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";

/** A browser can set no header on a socket, and a URL ends up in logs. So the secret is offered as a subprotocol. */

export const SUBPROTOCOL = "chela.rpc";

const BEARER = "chela.bearer.";

export const subprotocolsFor = (secret: string | undefined): string[] =>
  secret ? [SUBPROTOCOL, BEARER + Encoding.encodeBase64Url(secret)] : [SUBPROTOCOL];

export const secretIn = (subprotocols: string | undefined): string | undefined => {
  const offered = subprotocols
    ?.split(",")
    .map((name) => name.trim())
    .find((name) => name.startsWith(BEARER));
  return offered && Either.getOrUndefined(Encoding.decodeBase64UrlString(offered.slice(BEARER.length)));
};
