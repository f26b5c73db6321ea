/** A cache's files. Each begins with a checksum, and neither function throws: what is damaged or absent is a miss. */
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const DIGEST_LENGTH = 64;

export const digest = (...parts: ReadonlyArray<string | Buffer>): string =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");

export const readSealed = (path: string): Buffer | undefined => {
  try {
    const bytes = readFileSync(path);
    const body = bytes.subarray(DIGEST_LENGTH);
    return bytes.toString("latin1", 0, DIGEST_LENGTH) === digest(body) ? body : undefined;
  } catch {
    return undefined;
  }
};

/** Tells whether it was stored. */
export const writeSealed = (path: string, body: Buffer): boolean => {
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    // Entries are run as code, so nobody else may write here.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, Buffer.concat([Buffer.from(digest(body)), body]), { mode: 0o600 });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
    return true;
  } catch {
    return false;
  }
};
