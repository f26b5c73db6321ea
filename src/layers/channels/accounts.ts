import * as Effect from "effect/Effect";
import type { ChannelAccountSnapshot } from "../../domain/contract/channels.js";
import { about } from "../../domain/diagnostics/diagnostic.js";
import type { Accounts } from "../../services/channels/channels.js";
import { Reporter } from "../../services/host/reporter.js";
import { AccountRun } from "./account-run.js";
import { type Channel, type ChannelParts, notReady } from "./parts.js";

export interface AccountKeeper extends Accounts {
  /** What the account's run has said of itself. Nothing where this host does not run the channel. */
  readonly statusOf: (channel: Channel, accountId: string) => ChannelAccountSnapshot | undefined;
}

export const makeAccounts = Effect.fnUntraced(function* (parts: ChannelParts) {
  const reporter = yield* Reporter;
  const clock = yield* Effect.clock;
  const runParts = { parts, reporter, now: () => clock.unsafeCurrentTimeMillis() };
  /** By channel, and then by account. */
  const kept = new Map<string, ReadonlyMap<string, AccountRun>>();

  const keep: Accounts["keep"] = Effect.fnUntraced(function* (channel, report) {
    const ids = yield* Effect.catchAll(parts.accountIds(channel), (problem) =>
      Effect.sync(() => {
        report(about(channel.owner, "error", problem));
        return [];
      }),
    );
    const runs = new Map(ids.map((id) => [id, new AccountRun(runParts, channel, id, report)]));
    const each = (step: (run: AccountRun) => Effect.Effect<void>) =>
      Effect.forEach(runs.values(), step, { concurrency: "unbounded", discard: true });
    yield* Effect.acquireRelease(
      Effect.sync(() => kept.set(channel.id, runs)),
      () => {
        if (kept.get(channel.id) === runs) kept.delete(channel.id);
        return each((run) => run.stop());
      },
    );
    yield* each((run) => run.start());
  });

  const control = (action: "start" | "stop"): Accounts["start"] =>
    Effect.fnUntraced(function* (name, wanted) {
      const channel = yield* parts.channel(name);
      const { accountId, unready } = yield* parts.account(channel, wanted);
      const run = kept.get(channel.id)?.get(accountId);
      if (!run || (action === "start" && unready)) {
        return yield* Effect.fail(notReady(channel, { accountId, unready: unready ?? "this host does not run it" }));
      }
      yield* run[action]();
      return run.status;
    });

  return {
    keep,
    start: control("start"),
    stop: control("stop"),
    statusOf: ({ id }, accountId) => kept.get(id)?.get(accountId)?.status,
  } satisfies AccountKeeper;
});
