import * as Effect from "effect/Effect";
import { APPROVED, approvedIn, approvedKey } from "../../../domain/channels/approved.js";
import type { PairingAccount, PairingHost } from "../../../domain/contract/pairing.js";
import { Channels } from "../../../services/channels/channels.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { Storage } from "../../../services/ports/storage.js";

const pairing = Effect.flatMap(Channels, ({ engine }) => Effect.map(engine, (parts) => parts.pairing));

/** Approvals are read afresh for each message, so one that another process gives or ends counts at once. */
export const makePairingHost = Effect.zipWith(RunningHost, Storage, (running, storage): PairingHost => {
  const approved = (account: PairingAccount) => Effect.map(storage.get(APPROVED, approvedKey(account)), approvedIn);
  return {
    approved: (account) => running.run(approved(account)),
    approvedNow: (account) => running.callSync(approved(account)),
    request: (account, id, meta) =>
      running.call(Effect.flatMap(pairing, ({ request }) => request({ ...account, id, meta }))),
    revoke: async (account, entry) => {
      const ended = await running.call(Effect.flatMap(pairing, ({ revoke }) => revoke(account, entry)));
      return { changed: ended.length > 0, allowFrom: await running.run(approved(account)) };
    },
  };
});
