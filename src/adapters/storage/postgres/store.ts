import type { StorageBackend } from "../backend.js";
import type { Statement } from "./connection.js";
import { explain, outcomeUnknown } from "./failures.js";
import type { Link } from "./link.js";
import type { Presence } from "./presence.js";
import { commitWrites, countRecords, getRecord, listRecords, type Sender, sweepRecords } from "./records.js";
import type { Server } from "./server.js";
import { wasStored } from "./unanswered.js";

const SWEEP_EVERY_MS = 10_000;

/** What follows a commit on either path, the one that waits and the one that blocks. */
export interface Aftermath {
  /** Deletes expired records in the background, unless that was done a moment ago. */
  readonly sweep: (now: number) => void;
  /** Whether a commit that got no answer was stored. */
  readonly inquire: (sender: Sender, sentAtMs: number) => Promise<boolean | undefined>;
}

export const aftermathOf = (server: Server, link: Link): Aftermath => {
  let sweepAt = 0;
  const sweepAll = async (now: number): Promise<void> => {
    sweepAt = Infinity;
    while (await link.presence?.pool.run(sweepRecords(now)).catch(() => false));
    sweepAt = performance.now() + SWEEP_EVERY_MS;
  };
  return {
    sweep: (now) => void (performance.now() >= sweepAt && sweepAll(now)),
    inquire: async (sender, sentAtMs) => {
      const isStored = await wasStored(server, sender, sentAtMs, () => !link.isClosed);
      // The server takes no commit from a host that has left, so this one cannot land much later.
      if (isStored === undefined && link.id() === sender.host)
        link.presence?.end(new Error("it did not answer a write"));
      return isStored;
    },
  };
};

export const waitingStore = (server: Server, link: Link, { sweep, inquire }: Aftermath): StorageBackend => {
  const present = <A>(work: (presence: Presence) => Promise<A>): Promise<A> =>
    link
      .present()
      .then((presence) => {
        link.tally.statements++;
        return work(presence);
      })
      .catch((thrown: unknown) => Promise.reject(explain(server.address, thrown)));
  const read = <A>(statement: Statement<A>): Promise<A> => present(({ pool }) => pool.run(statement));

  return {
    get: (space, key, now) => read(getRecord(space, key, now)),
    list: (space, query, now) => read(listRecords(space, query, now)),
    count: (space, now) => read(countRecords(space, now)),
    commit: (writes, under, now) =>
      present(async ({ id, pool, claims }) => {
        if (under && !claims.holds(under)) return "claim-lost";
        const outcome = await pool.use(async (connection) => {
          const sender = { host: id, name: connection.name, serial: ++connection.serial };
          const sentAtMs = Date.now();
          try {
            return await connection.run(commitWrites(sender, writes, under, now));
          } catch (thrown) {
            const isStored = !connection.isOpen && writes.length > 0 && (await inquire(sender, sentAtMs));
            if (isStored) return "done";
            throw isStored === undefined ? outcomeUnknown(server.address) : thrown;
          }
        });
        sweep(now);
        return outcome;
      }),
    claim: (claim) => present(({ claims }) => claims.take(claim)),
    release: (claim) => present(({ claims }) => claims.release(claim)),
    close: () => link.close(),
  };
};
