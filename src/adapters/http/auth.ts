import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isLoopback } from "../../domain/config/listener.js";

export type Authorizer = (request: IncomingMessage) => boolean;

/** The secret's whole length is always compared, so that the time taken shows neither its content nor its length. */
export const bearerAuth = (secret: string): Authorizer => {
  const expected = Buffer.from(secret.trim());
  return ({ headers }) => {
    // Node hands over a header's bytes as Latin-1.
    const given = Buffer.from(/^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "", "latin1");
    const sameLength = given.length === expected.length;
    return timingSafeEqual(sameLength ? given : expected, expected) && sameLength;
  };
};

const isLocalUrl = (url: string): boolean => URL.canParse(url) && isLoopback(new URL(url).hostname);

/** With auth off, any web page could still make a browser call a loopback port. Such a request names another site. */
export const localOnly: Authorizer = ({ headers: { host, origin } }) =>
  isLocalUrl(`http://${host}`) && (origin === undefined || isLocalUrl(origin));
