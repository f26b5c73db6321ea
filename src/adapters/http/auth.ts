import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isLoopback } from "../../domain/config/listener.js";

export type Authorizer = (request: IncomingMessage) => boolean;

const digest = (text: string, encoding: BufferEncoding): Buffer => createHash("sha256").update(text, encoding).digest();

/** Digests are compared, so that the time taken shows neither the secret's content nor its length. */
export const bearerAuth = (secret: string): Authorizer => {
  const expected = digest(secret.trim(), "utf8");
  return ({ headers }) => {
    const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
    // Node hands over a header's bytes as Latin-1.
    return given !== undefined && timingSafeEqual(digest(given, "latin1"), expected);
  };
};

const isLocalUrl = (url: string): boolean => URL.canParse(url) && isLoopback(new URL(url).hostname);

/** With auth off, any web page could still make a browser call a loopback port. Such a request names another site. */
export const localOnly: Authorizer = ({ headers: { host, origin } }) =>
  isLocalUrl(`http://${host}`) && (origin === undefined || isLocalUrl(origin));
