import * as Effect from "effect/Effect";
import type { PairingRequest } from "../../../domain/contract/pairing.js";
import type { OpenClawConfig } from "../../../domain/contract/values.js";
import { type Problem, problemOf } from "../../../domain/diagnostics/diagnostic.js";
import type { Topic } from "../../../domain/replicas/topic.js";
import type { Approval } from "../../../services/channels/pairing.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Replicas } from "../../../services/host/replicas.js";
import type { AccountKeeper } from "../accounts/accounts.js";
import { type Channel, type ChannelParts, outcomeUnknown } from "../parts.js";

/** The word that a sender has been approved may need the account's connection. */
const NOTIFY: Topic<{ channel: string; request: PairingRequest }, Approval["notification"] | Problem> =
  "pairing.notify";
const NOTIFY_MS = 35_000;

export const hasOwner = ({ commands }: OpenClawConfig): boolean => commands?.ownerAllowFrom?.length > 0;

/** A sender as the channel's allow-lists spell them. */
export const entryOf = (parts: ChannelParts, channel: Channel, sender: string) =>
  parts.ask(channel, "pairing.normalizeAllowEntry", () =>
    (channel.plugin.pairing?.normalizeAllowEntry?.(sender.trim()) ?? sender).trim(),
  );

/** What may follow an approval: the sender is told, and the first is made the owner of commands. */
export const makeFollowUps = Effect.fnUntraced(function* (parts: ChannelParts, keeper: AccountKeeper) {
  const config = yield* HostConfig;
  const replicas = yield* Replicas;

  const notifyHere = (channel: Channel, { id, accountId, meta }: PairingRequest) =>
    parts.ask(channel, "pairing.notifyApproval", async (): Promise<Approval["notification"]> => {
      if (!channel.plugin.pairing?.notifyApproval) return "unsupported";
      await channel.plugin.pairing.notifyApproval({ cfg: config.current(), id, accountId, meta: { ...meta } });
      return "sent";
    });

  replicas.answer(NOTIFY, ({ channel, request }) =>
    Effect.flatMap(parts.channel(channel), (found) => notifyHere(found, request)).pipe(
      Effect.mapError(problemOf),
      Effect.merge,
    ),
  );

  const notify = Effect.fnUntraced(function* (channel: Channel, request: PairingRequest) {
    const account = { channel: channel.id, accountId: request.accountId };
    const to = yield* keeper.otherOwner(account);
    if (!to) return yield* notifyHere(channel, request);
    const [answer = outcomeUnknown(account)] = yield* replicas.ask(
      NOTIFY,
      { channel: channel.id, request },
      { to, withinMs: NOTIFY_MS },
    );
    return typeof answer === "string" ? answer : yield* Effect.fail(answer);
  });

  const makeOwner = Effect.fnUntraced(function* (channel: Channel, { id }: PairingRequest) {
    let outcome: Approval["commandOwnerBootstrap"] = "already-configured";
    if (hasOwner(config.current())) return outcome;
    const owner = `${channel.id}:${yield* entryOf(parts, channel, id)}`;
    yield* config.update((draft) =>
      Effect.sync(() => {
        if (hasOwner(draft)) return draft;
        outcome = "configured";

        return { ...draft, commands: { ...draft.commands, ownerAllowFrom: [owner] } };
      }),
    );
    return outcome;
  }, Effect.mapError(problemOf));

  return { notify, makeOwner };
});
