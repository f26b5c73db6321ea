import { randomUUID } from "node:crypto";
import { claimLost, decode } from "../../../domain/storage/rules.js";
import { filledIn } from "../backend.js";
import type { Engine } from "../synchronous.js";
import type { Statement } from "./connection.js";
import { explain, isRefusal, outcomeUnknown } from "./failures.js";
import type { Link } from "./link.js";
import { commitWrites, countRecords, getRecord, listRecords } from "./records.js";
import type { Server } from "./server.js";
import type { Aftermath } from "./store.js";
import { SyncLine } from "./sync-line.js";

/** The store, for plugins' calls that must answer at once. Each blocks the process for one round trip. */
export const blockingStore = (
  server: Server,
  link: Link,
  { sweep, inquire }: Aftermath,
): Pick<Engine, "get" | "list" | "count" | "commit" | "close"> => {
  const line = new SyncLine(server);
  let lineId = randomUUID();
  let serial = 0;
  /** After a wait has run out, calls fail at once until the next heartbeat is answered. */
  let silence: { readonly fault: unknown; readonly heardAt: number } | undefined;

  /** A command that has not joined the others has no id. */
  const host = (): string | undefined => link.presence?.id;
  const name = (): string => `chela ${host() ?? "command"} ${lineId}`;

  const run = <A>(statement: Statement<A>, onLost?: () => never): A => {
    if (!link.isUp() && link.refusal) throw link.refusal;
    if (silence && silence.heardAt === link.presence?.heardAt) throw explain(server.address, silence.fault);
    link.tally.statements++;
    const reply = line.ask(name(), statement);
    if ("rows" in reply) return statement.read(reply.rows);
    if (reply.isLate && link.presence) silence = { fault: reply.fault, heardAt: link.presence.heardAt };
    if (reply.isSent && !isRefusal(reply.fault)) {
      lineId = randomUUID();
      onLost?.();
    }
    throw explain(server.address, reply.fault);
  };

  return {
    get: (space, key, now) => {
      const row = run(getRecord(space, key, now));
      return row && decode(row);
    },
    list: (space, query, now) => {
      const filled = filledIn(query);
      return filled ? run(listRecords(space, filled, now)).map(decode) : [];
    },
    count: (space, now) => run(countRecords(space, now)),
    commit: (writes, under, now) => {
      if (under && link.isUp() && !link.presence?.claims.holds(under)) throw claimLost(under);
      const sender = { host: host(), name: name(), serial: ++serial };
      const giveUp = (): never => {
        // The caller cannot wait for the answer, but the inquiry also sees to it that the commit does not land later.
        void inquire(sender, Date.now());
        throw outcomeUnknown(server.address);
      };
      const outcome = run(commitWrites(sender, writes, under, now), writes.length > 0 ? giveUp : undefined);
      if (under && outcome === "claim-lost") throw claimLost(under);
      sweep(now);
      return outcome === "done";
    },
    close: () => line.close(),
  };
};
