import { createHash, timingSafeEqual } from "node:crypto";

const digest = (text: string): Buffer => createHash("sha256").update(text, "utf16le").digest();

/** It compares digests, so its time tells neither where the two differ nor how long the secret is. */
export const safeEqualSecret = (provided: string | undefined | null, expected: string | undefined | null): boolean =>
  typeof provided === "string" && typeof expected === "string" && timingSafeEqual(digest(provided), digest(expected));
