import { randomBytes, randomUUID } from "node:crypto";

/** Random bytes, in base64 that is safe in a URL. */
export const generateSecureToken = (bytes = 16): string => randomBytes(bytes).toString("base64url");

export const generateSecureUuid = (): string => randomUUID();
