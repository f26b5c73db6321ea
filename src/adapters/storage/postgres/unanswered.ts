/** What became of a statement whose answer was lost. */
import { setTimeout as sleep } from "node:timers/promises";
import { Connection, type Statement } from "./connection.js";
import { isTrue, type Sender } from "./records.js";
import type { Server } from "./server.js";

const RETRY_MS = 100;

/** A receipt is kept for an hour, so the lack of one says nothing to a host that was paused for so long. */
const RECEIPT_TRUSTED_MS = 1_800_000;

/** Ends a connection's backend. Once it gives true, nothing that was sent on that connection can still take effect. */
export const evict = (name: string): Statement<boolean> => ({
  text: `SELECT coalesce(bool_and(pg_terminate_backend(pid, 1000)), true) FROM pg_stat_activity
    WHERE application_name = $1 AND datname = current_database()`,
  values: [name],
  read: isTrue,
});

const hasReceipt = ({ name, serial }: Sender): Statement<boolean> => ({
  text: "SELECT serial = $2 FROM chela.receipts WHERE connection = $1",
  values: [name, serial],
  read: isTrue,
});

/** Whether a commit was stored, which is then final. Nothing if the server cannot be asked in time. */
export const wasStored = async (
  server: Server,
  sender: Sender,
  sentAtMs: number,
  isWanted: () => boolean,
): Promise<boolean | undefined> => {
  const deadline = performance.now() + server.presenceTimeoutMs;
  const left = (): number => deadline - performance.now();
  while (isWanted() && left() > 0) {
    const connection = new Connection(server, "chela inquiry");
    try {
      await connection.open({}, left());
      if (await connection.run(evict(sender.name), left())) {
        const isStored = await connection.run(hasReceipt(sender), left());
        return isStored || Date.now() - sentAtMs < RECEIPT_TRUSTED_MS ? isStored : undefined;
      }
    } catch {
      await sleep(RETRY_MS);
    } finally {
      connection.end();
    }
  }
  return undefined;
};
