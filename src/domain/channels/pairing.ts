/** The requests of one channel's unknown senders. Strangers make them, so all about them is bounded. */

import type { PairingAccount, PairingMeta, PairingRequest, PairingTicket } from "../contract/pairing.js";
import { isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";

export const REQUEST_LIFE_MS = 60 * 60 * 1000;
export const MAX_PENDING = 3;
export const CODE_LENGTH = 8;

const MAX_ID_LENGTH = 512;
const MAX_META_FIELDS = 16;
const MAX_META_LENGTH = 1_024;

/** Without 0, O, 1 and I. Its 32 letters divide 256, so a random byte favours none. */
const ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

type Requests = ReadonlyArray<PairingRequest>;

export const codeFrom = (bytes: Iterable<number>): string =>
  Array.from(bytes, (byte) => ALPHABET[byte % ALPHABET.length]).join("");

export const expiryOf = ({ createdAt }: PairingRequest): number => Date.parse(createdAt) + REQUEST_LIFE_MS;

export const pendingAt = (requests: Requests, now: number): Requests => requests.filter((one) => now < expiryOf(one));

/** An entry of `*` or `accessGroup:…` would admit more people than the one who was approved. */
export const namesOneSender = (entry: unknown): entry is string =>
  isText(entry) && entry.length <= MAX_ID_LENGTH && !/^\s*(?:\*\s*$|accessGroup:)/i.test(entry);

export const badSender = (channel: string): Problem => ({
  code: "pairing_sender_invalid",
  message: `The channel "${channel}" gave a sender's id that is blank, is over ${MAX_ID_LENGTH} characters, or would match other senders.`,
  fix: "Such a sender cannot be paired. Name them in the channel's allowFrom by another id.",
});

const boundedMeta = (meta: PairingMeta): Record<string, string> =>
  Object.fromEntries(
    Object.entries(meta)
      .flatMap(([key, value]) => (isText(value) ? [[key, value.trim().slice(0, MAX_META_LENGTH).toWellFormed()]] : []))
      .slice(0, MAX_META_FIELDS),
  );

export interface Knock extends PairingAccount {
  readonly id: string;
  readonly meta?: PairingMeta;
}

/**
 * A sender who is waiting keeps their code, and gains no time by asking again. A full account takes nobody new, so that
 * no stranger can push out another's request. There are no `requests` if nothing has changed.
 */
export const knock = (
  stored: Requests,
  { channel, accountId, id, meta }: Knock,
  now: number,
  draw: () => Pick<PairingRequest, "code" | "requestId">,
): { readonly ticket: PairingTicket; readonly requests?: Requests } => {
  const pending = pendingAt(stored, now);
  const ofAccount = pending.filter((one) => one.accountId === accountId);
  const known = ofAccount.find((one) => one.id === id);
  const seen = {
    lastSeenAt: new Date(now).toISOString(),
    meta: { ...boundedMeta(meta ?? known?.meta ?? {}), accountId },
  };
  if (known) {
    const requests = pending.map((one) => (one === known ? { ...one, ...seen } : one));
    return { ticket: { code: known.code, created: false }, requests };
  }
  if (ofAccount.length >= MAX_PENDING) return { ticket: { code: "", created: false } };
  const taken = new Set(pending.map(({ code }) => code));
  let names = draw();
  while (taken.has(names.code)) names = draw();
  const request = { channel, accountId, id, ...names, createdAt: seen.lastSeenAt, ...seen };
  return { ticket: { code: names.code, created: true }, requests: [...pending, request] };
};
