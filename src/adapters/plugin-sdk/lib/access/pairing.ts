import type { ChannelPairingAdapter } from "../../../../domain/contract/channels.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { normalizeAccountId } from "../../account-id.js";
import { createSubsystemLogger } from "../logging/subsystem-logger.js";
import type {
  readAllowFromStore,
  removeChannelAllowFromStoreEntry,
  upsertChannelPairingRequest,
} from "./pairing-store.js";

type Notifier = NonNullable<ChannelPairingAdapter["notifyApproval"]>;
type Notice = Parameters<Notifier>[0];
type Meta = Record<string, string | undefined>;

export const PAIRING_APPROVED_MESSAGE = "You have been approved. Send your message again to start.";

export const formatPairingApproveHint = (channel: string): string =>
  `See who is waiting with \`chela pairing list ${channel}\`, then run \`chela pairing approve ${channel} <code>\`.`;

export const buildPairingReply = ({ channel, idLine, code }: { channel: string; idLine: string; code: string }) =>
  [
    "This assistant answers only people whom its operator has approved.",
    idLine,
    `Pairing code: ${code}`,
    `To approve you, the operator runs: chela pairing approve ${channel} ${code}`,
  ].join("\n");

export interface PairingChallenge {
  senderId: string;
  senderIdLine: string;
  meta?: Meta;
  sendPairingReply: (text: string) => Promise<void>;
  buildReplyText?: (params: { code: string; senderIdLine: string }) => string;
  onCreated?: (params: { code: string }) => void;
  onReplyError?: (error: unknown) => void;
}

interface Issuer {
  channel: string;
  accountId?: string;
  upsertPairingRequest: (params: { id: string; meta?: Meta }) => Promise<{ code: string; created: boolean }>;
}

/** A sender is told their code once, so that writing again and again brings no flood of replies. */
export const issuePairingChallenge = async (
  params: Issuer & PairingChallenge,
): Promise<{ created: boolean; code?: string }> => {
  const { channel, senderIdLine } = params;
  const { code, created } = await params.upsertPairingRequest({ id: params.senderId, meta: params.meta });
  if (!created) return { created };
  params.onCreated?.({ code });
  const text =
    params.buildReplyText?.({ code, senderIdLine }) ?? buildPairingReply({ channel, idLine: senderIdLine, code });
  try {
    await params.sendPairingReply(text);
  } catch (error) {
    params.onReplyError?.(error);
  }
  return { created, code };
};

export const createChannelPairingChallengeIssuer = (issuer: Issuer) => (challenge: PairingChallenge) =>
  issuePairingChallenge({ ...challenge, ...issuer });

interface Scope {
  core: { channel: { pairing: object } };
  channel: string;
  accountId: string;
}

interface RuntimePairing {
  readAllowFromStore: typeof readAllowFromStore;
  removeAllowFromStoreEntry: typeof removeChannelAllowFromStoreEntry;
  upsertPairingRequest: typeof upsertChannelPairingRequest;
}

export const createScopedPairingAccess = ({ core, channel, accountId: given }: Scope) => {
  const accountId = normalizeAccountId(given);
  const store = () => core.channel.pairing as RuntimePairing;
  return {
    accountId,
    readAllowFromStore: () => store().readAllowFromStore({ channel, accountId }),
    removeAllowFromStoreEntry: (entry: string | number) =>
      store().removeAllowFromStoreEntry({ channel, accountId, entry }),
    readStoreForDmPolicy: (provider: string, account: string) =>
      store().readAllowFromStore({ channel: provider, accountId: normalizeAccountId(account) }),
    upsertPairingRequest: (input: Omit<Parameters<typeof upsertChannelPairingRequest>[0], "channel" | "accountId">) =>
      store().upsertPairingRequest({ ...input, channel, accountId }),
  };
};

export const createChannelPairingController = (scope: Scope) => {
  const access = createScopedPairingAccess(scope);
  const { accountId, upsertPairingRequest } = access;
  return {
    ...access,
    issueChallenge: createChannelPairingChallengeIssuer({ channel: scope.channel, accountId, upsertPairingRequest }),
  };
};

export type ChannelPairingController = ReturnType<typeof createChannelPairingController>;

export const createPairingPrefixStripper =
  (prefix: RegExp, map = (entry: string) => entry) =>
  (entry: string): string =>
    map(entry.trim().replace(prefix, "").trim());

/** For a channel that cannot write first to a sender. */
export const createLoggedPairingApprovalNotifier =
  (
    format: string | ((notice: Notice) => string),
    log = (message: string) => createSubsystemLogger("pairing").info(message),
  ): Notifier =>
  async (notice) =>
    log(typeof format === "function" ? format(notice) : format);

export const createTextPairingAdapter = (params: {
  idLabel: string;
  message: string;
  normalizeAllowEntry?: ChannelPairingAdapter["normalizeAllowEntry"];
  notify: (notice: Notice & { message: string }) => Awaitable<void>;
}): ChannelPairingAdapter => ({
  idLabel: params.idLabel,
  normalizeAllowEntry: params.normalizeAllowEntry,
  notifyApproval: async (notice) => {
    await params.notify({ ...notice, message: params.message });
  },
});
