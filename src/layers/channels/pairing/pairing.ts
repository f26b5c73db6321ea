import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { APPROVED, approvedIn, approvedKey } from "../../../domain/channels/approved.js";
import {
  badSender,
  CODE_LENGTH,
  codeFrom,
  expiryOf,
  knock,
  MAX_PENDING,
  namesOneSender,
  pendingAt,
  REQUEST_LIFE_MS,
} from "../../../domain/channels/pairing.js";
import { accountView, requestView } from "../../../domain/channels/pairing-overview.js";
import type { PairingRequest } from "../../../domain/contract/pairing.js";
import { textAt } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import type { Write } from "../../../domain/storage/records.js";
import type { ApprovedSender, Pairing, PairingScope } from "../../../services/channels/pairing.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { HookDecisions } from "../../../services/plugins/hook-decisions.js";
import { Storage } from "../../../services/ports/storage.js";
import type { AccountKeeper } from "../accounts/accounts.js";
import type { Channel, ChannelParts } from "../parts.js";
import { entryOf, hasOwner, makeFollowUps } from "./follow-ups.js";

/** One record for each channel, so that a code means one request whatever the account. */
const REQUESTS = "pairing/requests";

const draw = () => ({
  code: codeFrom(crypto.getRandomValues(new Uint8Array(CODE_LENGTH))),
  requestId: crypto.randomUUID(),
});

const isIn = ({ accountId }: Partial<PairingScope>, one: { readonly accountId: string }): boolean =>
  accountId === undefined || one.accountId === accountId.trim().toLowerCase();

const notWaiting = (channel: string): Problem => ({
  code: "pairing_request_not_found",
  message: `Nobody on "${channel}" is waiting under that code. A code lasts an hour, and serves once.`,
  fix: `See "chela pairing list ${channel}", or have the sender write again.`,
});

export const makePairing = Effect.fnUntraced(function* (parts: ChannelParts, keeper: AccountKeeper) {
  const config = yield* HostConfig;
  const hooks = yield* HookDecisions;
  const storage = yield* Storage;
  const { notify, makeOwner } = yield* makeFollowUps(parts, keeper);

  /** Plans again if another host has written first. */
  const transact = Effect.fnUntraced(function* <A>(plan: Effect.Effect<readonly [A, ReadonlyArray<Write>], Problem>) {
    for (;;) {
      const [result, writes] = yield* plan;
      if (writes.length === 0 || (yield* storage.commit(writes))) return result;
    }
  });

  const readRequests = Effect.fnUntraced(function* (channel: string) {
    const record = yield* storage.get(REQUESTS, channel);
    const now = yield* Clock.currentTimeMillis;
    const address = { space: REQUESTS, key: channel, ifRevision: record?.revision ?? null };
    const write = (value: ReadonlyArray<PairingRequest>): Write =>
      value.length === 0
        ? { op: "delete", ...address }
        : { op: "put", ...address, value, expiresAtMs: Math.max(...value.map(expiryOf)) };
    return { now, write, pending: pendingAt((record?.value as PairingRequest[] | undefined) ?? [], now) };
  });

  const readApproved = Effect.fnUntraced(function* (scope: PairingScope, { id: channel }: Channel) {
    const records = yield* storage.list(APPROVED, { keyPrefix: `[${JSON.stringify(channel)},` });
    return records
      .map((record) => ({ channel, accountId: (JSON.parse(record.key) as [string, string])[1], record }))
      .filter((one) => isIn(scope, one));
  });

  /** The request under a code or an id, and the write that ends it. */
  const take = Effect.fnUntraced(function* (scope: PairingScope, { id }: Channel, code: string) {
    const { pending, write } = yield* readRequests(id);
    const request = pending.find(
      (one) => (one.code === code.trim().toUpperCase() || one.requestId === code) && isIn(scope, one),
    );
    if (!request) return yield* Effect.fail(notWaiting(id));
    return { request, removal: write(pending.filter((one) => one !== request)) };
  });

  /** Nothing where the channel keeps the approval itself. */
  const entryFor = Effect.fnUntraced(function* (channel: Channel, { id, meta }: PairingRequest) {
    const adapter = channel.plugin.pairing;
    const given = yield* parts.ask(channel, "pairing.resolveApprovalStoreEntry", () =>
      adapter?.resolveApprovalStoreEntry ? adapter.resolveApprovalStoreEntry({ id, meta: { ...meta } }) : id,
    );
    if (given == null) return undefined;
    const entry = yield* entryOf(parts, channel, given);
    return namesOneSender(entry) ? entry : yield* Effect.fail(badSender(channel.id));
  });

  const approve: Pairing["approve"] = Effect.fnUntraced(function* (scope, code, options = {}) {
    const channel = yield* parts.channel(scope.channel);
    const { request, entry } = yield* transact(
      Effect.gen(function* () {
        const { request, removal } = yield* take(scope, channel, code);
        const entry = yield* entryFor(channel, request);
        if (entry === undefined) return [{ request, entry: request.id }, [removal]] as const;
        const key = approvedKey(request);
        const record = yield* storage.get(APPROVED, key);
        const value = [...new Set([...approvedIn(record), entry])];
        const grant: Write = { op: "put", space: APPROVED, key, value, ifRevision: record?.revision ?? null };
        return [{ request, entry }, [removal, grant]] as const;
      }),
    );
    const problems: Problem[] = [];
    const followUp = <A, const Else>(wanted: boolean | undefined, step: Effect.Effect<A, Problem>, otherwise: Else) =>
      wanted
        ? Effect.catchAll(step, (problem) =>
            Effect.as(
              Effect.sync(() => problems.push(problem)),
              otherwise,
            ),
          )
        : Effect.succeed("not-requested" as const);
    return {
      channel: channel.id,
      accountId: request.accountId,
      entry,
      request,
      commandOwnerBootstrap: yield* followUp(options.bootstrapCommandOwner, makeOwner(channel, request), "unavailable"),
      notification: yield* followUp(options.notify, notify(channel, request), "failed"),
      problems,
    };
  });

  const revoke: Pairing["revoke"] = Effect.fnUntraced(function* (scope, sender) {
    const channel = yield* parts.channel(scope.channel);
    const spellings = [sender.trim(), yield* entryOf(parts, channel, sender)];
    return yield* transact(
      Effect.map(readApproved(scope, channel), (accounts) => {
        const ended: ApprovedSender[] = [];
        const writes = accounts.flatMap(({ record, ...account }): Write[] => {
          const entries = approvedIn(record);
          const value = entries.filter((entry) => !spellings.includes(entry));
          if (value.length === entries.length) return [];
          ended.push(...entries.filter((entry) => spellings.includes(entry)).map((entry) => ({ ...account, entry })));
          return [{ op: "put", space: APPROVED, key: record.key, value, ifRevision: record.revision }];
        });
        return [ended, writes] as const;
      }),
    );
  });

  const request: Pairing["request"] = Effect.fnUntraced(function* (given) {
    const asking = { ...given, channel: given.channel.trim().toLowerCase(), id: given.id.trim() };
    const { channel, accountId, id: senderId } = asking;
    if (!namesOneSender(senderId)) return yield* Effect.fail(badSender(channel));
    const { ticket, requests } = yield* transact(
      Effect.map(readRequests(channel), ({ pending, now, write }) => {
        const outcome = knock(pending, asking, now, draw);
        return [outcome, outcome.requests ? [write(outcome.requests)] : []] as const;
      }),
    );
    if (ticket.created) {
      const { accountId: _own, ...metadata } = requests?.at(-1)?.meta ?? {};
      const event = { channel, accountId, senderId, code: ticket.code, metadata };
      hooks.notify("channel_pairing_requested", event, { channelId: channel, accountId, senderId });
    }
    return ticket;
  });

  /** A channel that does not say what its policy is may be pairing. */
  const pairingAccounts = Effect.fnUntraced(function* (scope: Partial<PairingScope>, channel: Channel) {
    const views = [];
    for (const accountId of yield* parts.accountIds(channel)) {
      if (!isIn(scope, { accountId })) continue;
      const { cfg, account, configured } = yield* parts.account(channel, accountId);
      const policy = yield* parts.ask(
        channel,
        "security.resolveDmPolicy",
        () => channel.plugin.security?.resolveDmPolicy?.({ cfg, accountId, account })?.policy ?? "pairing",
      );
      const label = textAt(account, "name");
      if (configured && policy === "pairing") views.push(accountView(channel.plugin, accountId, label));
    }
    return views;
  });

  const pairingChannels = Effect.map(parts.all, (all) => all.filter(({ plugin }) => plugin.pairing));

  const overview: Pairing["overview"] = Effect.fnUntraced(function* (scope) {
    const channels = scope.channel === undefined ? yield* pairingChannels : [yield* parts.channel(scope.channel)];
    const views = yield* Effect.forEach(channels, (channel) =>
      Effect.gen(function* () {
        // One channel's fault hides neither its own requests nor another's.
        const accounts = yield* Effect.catchAll(pairingAccounts(scope, channel), (problem) =>
          Effect.as(
            Effect.sync(() => parts.note(channel, problem)),
            [],
          ),
        );
        const labelOf = (id: string) => accounts.find(({ accountId }) => accountId === id)?.accountLabel;
        const waiting = (yield* readRequests(channel.id)).pending.filter((one) => isIn(scope, one));
        return { accounts, requests: waiting.map((one) => requestView(channel.plugin, one, labelOf(one.accountId))) };
      }),
    );
    return {
      accounts: views.flatMap(({ accounts }) => accounts),
      requests: views.flatMap(({ requests }) => requests),
      commandOwnerConfigured: hasOwner(config.current()),
      limits: { pendingPerAccount: MAX_PENDING, ttlMs: REQUEST_LIFE_MS },
    };
  });

  return {
    channels: Effect.map(pairingChannels, (all) => all.map(({ id }) => id)),
    overview,
    request,
    pending: Effect.fnUntraced(function* (scope) {
      const { pending } = yield* readRequests((yield* parts.channel(scope.channel)).id);
      return pending.filter((one) => isIn(scope, one));
    }),
    approved: Effect.fnUntraced(function* (scope) {
      const accounts = yield* readApproved(scope, yield* parts.channel(scope.channel));
      return accounts.flatMap(({ record, ...account }) => approvedIn(record).map((entry) => ({ ...account, entry })));
    }),
    approve,
    dismiss: Effect.fnUntraced(function* (scope, code) {
      const channel = yield* parts.channel(scope.channel);
      return yield* transact(
        Effect.map(take(scope, channel, code), ({ request, removal }) => [request, [removal]] as const),
      );
    }),
    revoke,
  } satisfies Pairing;
});
