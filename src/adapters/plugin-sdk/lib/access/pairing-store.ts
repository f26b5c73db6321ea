/** The host's pairing store. It is in the host's storage, so an `env` that would locate a file is passed over. */

import type { PairingMeta } from "../../../../domain/contract/pairing.js";
import { normalizeAccountId } from "../../account-id.js";
import { requireHost } from "../require-host.js";

interface Address {
  channel: string;
  accountId?: string;
  env?: unknown;
}

const storeFor = (symbol: string) => requireHost(symbol).channels.pairing;

const accountOf = ({ channel, accountId }: Address) => ({ channel, accountId: normalizeAccountId(accountId) });

export const readChannelAllowFromStore = async (channel: string, _env?: unknown, accountId?: string) =>
  storeFor("readChannelAllowFromStore").approved(accountOf({ channel, accountId }));

export const readChannelAllowFromStoreSync = (channel: string, _env?: unknown, accountId?: string): string[] =>
  storeFor("readChannelAllowFromStoreSync").approvedNow(accountOf({ channel, accountId }));

/** Plugins of early 2026 pass the channel alone. */
export const readAllowFromStore = (params: Address | string, env?: unknown, accountId?: string): Promise<string[]> =>
  typeof params === "string"
    ? readChannelAllowFromStore(params, env, accountId)
    : readChannelAllowFromStore(params.channel, env, params.accountId);

export const upsertChannelPairingRequest = async (params: Address & { id: string | number; meta?: PairingMeta }) =>
  storeFor("upsertPairingRequest").request(accountOf(params), String(params.id ?? ""), params.meta);

export const removeChannelAllowFromStoreEntry = async (params: Address & { entry: string | number }) =>
  storeFor("removeAllowFromStoreEntry").revoke(accountOf(params), String(params.entry));
