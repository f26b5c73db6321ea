import { randomBytes, randomInt, randomUUID } from "node:crypto";

/** Random bytes, in base64 that is safe in a URL. */
export const generateSecureToken = (bytes = 16): string => randomBytes(bytes).toString("base64url");

export const generateSecureUuid = (): string => randomUUID();

export const generateSecureHex = (bytes = 16): string => randomBytes(bytes).toString("hex");

/** From 0 up to, but not including, 1. */
export const generateSecureFraction = (): number => randomInt(2 ** 32) / 2 ** 32;

/** Below its one argument, or from the first to below the second. */
export const generateSecureInt = (bound: number, maxExclusive?: number): number =>
  maxExclusive === undefined ? randomInt(bound) : randomInt(bound, maxExclusive);
