/** A grant lets a tab's frame, which never has the gateway's secret, read its plugin's route for a short time. */
import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";
import { readPath } from "../gateway/paths.js";
import { type Claim, takes } from "../gateway/routes.js";

export const GRANT_MS = 5 * 60_000;

/** One route's root, and the plugin that has it. */
export interface Reach extends Pick<Claim, "key" | "match"> {
  readonly pluginId: string;
}

export interface Grant extends Reach {
  readonly expiresAt: number;
}

/** A keyed hash, which whoever lacks the key cannot work out. */
export interface Signer {
  readonly sign: (text: string) => string;
  /** It takes as long wherever the signature is wrong. */
  readonly verify: (text: string, signature: string) => boolean;
}

export const sealGrant = ({ sign }: Signer, grant: Grant): string => {
  const text = Encoding.encodeBase64Url(JSON.stringify(grant));
  return `${text}.${sign(text)}`;
};

/** Nothing of a value is parsed before its signature has held. */
const openGrant = ({ verify }: Signer, value: string): ReadonlyArray<Grant> => {
  const dot = value.indexOf(".");
  const text = value.slice(0, dot);
  if (dot === -1 || !verify(text, value.slice(dot + 1))) return [];
  return [JSON.parse(Either.getOrThrow(Encoding.decodeBase64UrlString(text))) as Grant];
};

interface Reading {
  readonly method: string | undefined;
  /** The request's target without its query. */
  readonly path: string;
  readonly now: number;
}

/** The grants among `values` that are true, in force, and good for this request. A path in doubt gets none. */
export const grantsFor = (
  signer: Signer,
  values: ReadonlyArray<string>,
  { method, path, now }: Reading,
): ReadonlyArray<Grant> => {
  const { key, malformed, pieces } = readPath(path);
  if ((method !== "GET" && method !== "HEAD") || malformed || pieces) return [];
  return values
    .flatMap((value) => openGrant(signer, value))
    .filter((grant) => now < grant.expiresAt && takes(grant, key));
};

/** Whether a route that such a request comes to is the same plugin's, at the grant's root or under it. */
export const opens = (grant: Reach, route: Pick<Reach, "pluginId" | "key">): boolean =>
  route.pluginId === grant.pluginId && takes(grant, route.key);
