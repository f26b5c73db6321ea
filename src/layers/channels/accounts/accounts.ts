import * as Effect from "effect/Effect";
import * as FiberSet from "effect/FiberSet";
import type { ChannelAccountSnapshot } from "../../../domain/contract/channels.js";
import { about } from "../../../domain/diagnostics/diagnostic.js";
import type { Topic } from "../../../domain/replicas/topic.js";
import type { Accounts } from "../../../services/channels/channels.js";
import { Activity } from "../../../services/host/activity.js";
import { Replicas } from "../../../services/host/replicas.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Storage } from "../../../services/ports/storage.js";
import { Timekeeper } from "../../../services/ports/timekeeper.js";
import { type AccountName, type ChannelParts, notReady, ownerAway } from "../parts.js";
import { Ownership, stopMark } from "./ownership.js";

/** A channel's claims have been given up, or its stops have been lifted. */
const CHANGED: Topic<{ channel: string }> = "channels.changed";

/** The owner answers with its id. */
const OWNER: Topic<AccountName, string> = "channels.owner";

/** The owner is to act on the stored start or stop, and say what came of it. */
const CONTROL: Topic<AccountName & { restart: boolean }, ChannelAccountSnapshot> = "channels.control";
const CONTROL_MS = 15_000;

export interface AccountKeeper extends Accounts {
  /** Nothing where this host does not run the channel. */
  readonly ownershipOf: (channelId: string) => Ownership | undefined;
  readonly owns: (account: AccountName) => boolean;
  /** The id of the other replica that runs the account, if one says so. */
  readonly otherOwner: (account: AccountName) => Effect.Effect<string | undefined>;
}

export const makeAccounts = Effect.fnUntraced(function* (parts: ChannelParts) {
  const activity = yield* Activity;
  const replicas = yield* Replicas;
  const reporter = yield* Reporter;
  const storage = yield* Storage;
  const { idle } = yield* Timekeeper;
  const clock = yield* Effect.clock;
  const fork = yield* FiberSet.makeRuntime();
  const given = { parts, activity, replicas, reporter, storage, now: () => clock.unsafeCurrentTimeMillis() };
  const kept = new Map<string, Ownership>();
  const everKept = new Set<string>();

  const review = (ownership?: Ownership): void => void (ownership && fork(Effect.ignore(ownership.review())));
  replicas.hear(CHANGED, ({ channel }) => review(kept.get(channel)));
  const unwatch = replicas.watch(({ type }) => {
    for (const ownership of kept.values()) {
      if (type === "lost") fork(ownership.lose());
      else if (type === "back" || (type === "left" && replicas.isUp())) review(ownership);
    }
  });
  yield* Effect.addFinalizer(() => Effect.sync(unwatch));

  const keep: Accounts["keep"] = Effect.fnUntraced(function* (channel, report) {
    const ids = yield* Effect.catchAll(parts.accountIds(channel), (problem) =>
      Effect.sync(() => {
        report(about(channel.owner, "error", problem));
        return [];
      }),
    );
    const ownership = new Ownership(given, channel, ids, report);
    const isReload = everKept.has(channel.id);
    const tellOthers = Effect.sync(() => replicas.tell(CHANGED, { channel: channel.id }));
    everKept.add(channel.id);
    yield* Effect.acquireRelease(
      Effect.sync(() => kept.set(channel.id, ownership)),
      () => {
        if (kept.get(channel.id) === ownership) kept.delete(channel.id);
        return Effect.zipRight(ownership.close(), tellOthers);
      },
    );
    yield* Effect.ignore(ownership.open(isReload));
    if (isReload) yield* tellOthers;
    yield* Effect.forkScoped(Effect.interruptible(ownership.poll(idle)));
  });

  const owns: AccountKeeper["owns"] = ({ channel, accountId }) => kept.get(channel)?.tenureOf(accountId) !== undefined;

  replicas.answer(OWNER, (account) => Effect.sync(() => (owns(account) ? replicas.id() : undefined)));
  replicas.answer(CONTROL, ({ channel, accountId, restart }) => {
    const ownership = kept.get(channel);
    if (!ownership) return Effect.succeed(undefined);
    return Effect.match(ownership.review(restart ? accountId : undefined), {
      onFailure: () => undefined,
      onSuccess: () => ownership.tenureOf(accountId) && { accountId, running: ownership.statusOf(accountId)?.running },
    });
  });

  const control = (action: "start" | "stop"): Accounts["start"] =>
    Effect.fnUntraced(function* (name, wanted) {
      const channel = yield* parts.channel(name);
      const { accountId, unready } = yield* parts.account(channel, wanted);
      const refuse = (why: string) => Effect.fail(notReady(channel, { accountId, unready: why }));
      const ownership = kept.get(channel.id);
      const restart = action === "start";
      if (!ownership?.runs.has(accountId) || (restart && unready)) {
        return yield* refuse(unready ?? "this host does not run it");
      }
      const away = (fix: string) => Effect.fail(ownerAway({ channel: channel.id, accountId }, fix));
      if (!replicas.isShared && ownership.awaits(accountId)) {
        yield* ownership.review();
        if (ownership.awaits(accountId)) return yield* away("Ask the other gateway on this store, which runs it.");
      }
      yield* storage.commit([stopMark(channel, accountId, !restart)]);
      yield* ownership.review(restart ? accountId : undefined);
      const [theirs] = ownership.tenureOf(accountId)
        ? []
        : yield* replicas.ask(CONTROL, { channel: channel.id, accountId, restart }, { withinMs: CONTROL_MS });
      if (!theirs && ownership.awaits(accountId)) {
        return yield* away(`The ${action} is stored, and its owner will follow it. See "chela channels status".`);
      }
      return theirs ?? ownership.statusOf(accountId) ?? { accountId };
    });

  return {
    keep,
    start: control("start"),
    stop: control("stop"),
    standings: () =>
      parts.list().flatMap(({ id: channel, owner, plugin }) => {
        // A gateway listens a moment before it turns to its channels.
        const standing = kept.has(channel) ? kept.get(channel)?.standing() : plugin.gateway?.startAccount && "waiting";
        return standing ? [{ channel, pluginId: owner.id, standing }] : [];
      }),
    ownershipOf: (channelId) => kept.get(channelId),
    owns,
    otherOwner: (account) =>
      owns(account) ? Effect.succeed(undefined) : Effect.map(replicas.ask(OWNER, account), ([id]) => id),
  } satisfies AccountKeeper;
});
