import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as Either from "effect/Either";
import { type NodeError, refused } from "../../domain/nodes/errors.js";

/** A node's Ed25519 key. Its gateway knows it by the key's hash. */
export interface Identity {
  readonly deviceId: string;
  readonly publicKey: string;
  readonly sign: (text: string) => string;
}

const OWNER_ONLY = 0o600;

/** The file appears whole or not at all, and of two processes that make it at once, both get the first one's. */
const create = (file: string): void => {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  try {
    writeFileSync(draft, pem, { mode: OWNER_ONLY, flag: "wx", flush: true });
    linkSync(draft, file);
  } catch (thrown) {
    if (!existsSync(file)) throw thrown;
  } finally {
    rmSync(draft, { force: true });
  }
};

const read = (file: string): Identity => {
  if (statSync(file).mode & 0o077) chmodSync(file, OWNER_ONLY);
  const key = createPrivateKey(readFileSync(file));
  if (key.asymmetricKeyType !== "ed25519") throw new Error("another kind of key");
  const { x: publicKey = "" } = createPublicKey(key).export({ format: "jwk" });
  return {
    deviceId: createHash("sha256").update(Buffer.from(publicKey, "base64url")).digest("hex"),
    publicKey,
    sign: (text) => sign(null, Buffer.from(text), key).toString("base64url"),
  };
};

/** Makes the key on first use. A damaged one is never replaced, since that would unpair the node unasked. */
export const identityIn = (stateDir: string): Either.Either<Identity, NodeError> => {
  const file = join(stateDir, "node", "device-key.pem");
  return Either.try({
    try: () => {
      if (!existsSync(file)) create(file);
      return read(file);
    },
    catch: (thrown) => {
      const { syscall, code } = thrown as NodeJS.ErrnoException;
      return syscall
        ? refused("node_identity_invalid", `${file} cannot be used (${code}).`, "Make its folder this user's own.")
        : refused("node_identity_invalid", `${file} holds no Ed25519 key.`, "Restore it, or delete it and pair again.");
    },
  });
};
