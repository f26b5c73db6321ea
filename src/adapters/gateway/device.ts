import { createHash, createPublicKey, verify } from "node:crypto";
import * as Either from "effect/Either";
import type { ConnectParams } from "./connect-params.js";

const MAX_SKEW_MS = 120_000;

/** Each fault's message, `details.code` and `details.reason`. Clients branch on the last two. */
const FAULTS = {
  key: ["The device's public key is not an Ed25519 key.", "PUBLIC_KEY_INVALID", "device-public-key"],
  id: ["The device's id is not the SHA-256 of its key.", "DEVICE_ID_MISMATCH", "device-id-mismatch"],
  stale: ["The device's signature is over two minutes off.", "SIGNATURE_EXPIRED", "device-signature-stale"],
  noNonce: ["The device signed no nonce.", "NONCE_REQUIRED", "device-nonce-missing"],
  nonce: ["The device signed another nonce than the challenge's.", "NONCE_MISMATCH", "device-nonce-mismatch"],
  signature: ["The device's signature does not fit this request.", "SIGNATURE_INVALID", "device-signature"],
} as const;

type DeviceFault = (typeof FAULTS)[keyof typeof FAULTS];

/** A key comes as PEM, or as its 32 bytes in either kind of base64. */
const bytesOf = (publicKey: string): Buffer =>
  Buffer.from(
    publicKey.includes("BEGIN") ? (createPublicKey(publicKey).export({ format: "jwk" }).x ?? "") : publicKey,
    "base64url",
  );

const folded = (text = ""): string => text.trim().replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** What is wrong with the signed device block, if there is one. It proves possession of a key, and replaces no secret. */
export const deviceFault = (params: ConnectParams, nonce: string, now: number): DeviceFault | undefined => {
  const { device, client, role = "operator", scopes = [], auth } = params;
  if (!device) return undefined;
  const bytes = Either.getOrUndefined(Either.try(() => bytesOf(device.publicKey)));
  if (!bytes) return FAULTS.key;
  if (createHash("sha256").update(bytes).digest("hex") !== device.id) return FAULTS.id;
  if (Math.abs(now - device.signedAt) > MAX_SKEW_MS) return FAULTS.stale;
  if (device.nonce.trim() === "") return FAULTS.noNonce;
  if (device.nonce !== nonce) return FAULTS.nonce;

  const token = auth?.token ?? auth?.deviceToken ?? auth?.bootstrapToken ?? "";
  const fields = [device.id, client.id, client.mode, role, scopes.join(","), device.signedAt, token, nonce];
  const payloads = [
    ["v3", ...fields, folded(client.platform), folded(client.deviceFamily)],
    ["v2", ...fields],
  ];
  try {
    const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: bytes.toString("base64url") } });
    const signature = Buffer.from(device.signature, "base64url");
    const isSigned = payloads.some((payload) => verify(null, Buffer.from(payload.join("|")), key, signature));
    return isSigned ? undefined : FAULTS.signature;
  } catch {
    return FAULTS.key;
  }
};
