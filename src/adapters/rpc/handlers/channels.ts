import * as Effect from "effect/Effect";
import { isText } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { holdsScope } from "../../../domain/gateway/events.js";
import { type ChannelEngine, Channels } from "../../../services/channels/channels.js";
import { Storage } from "../../../services/ports/storage.js";
import type { ChannelOperations } from "../groups/channels.js";
import type { Handlers } from "../handler.js";
import { invalidRequest, refusal } from "../refusals.js";

type ChannelHandlers = Handlers<typeof ChannelOperations>;
type Sent = Effect.Effect.Success<ReturnType<ChannelHandlers["send"]>>;

/** The answers of `send`, by idempotency key. It holds `null` while the message is on its way. */
const RECEIPTS = "channels/sent";
const RECEIPT_TERM_MS = 24 * 60 * 60_000;

const UNDER_WAY: Problem = {
  code: "request_invalid",
  message: "A message with this idempotencyKey is being sent, or its host died while sending it.",
  fix: "Look at the chat, and use a new key if the message is not there.",
};

const NOT_THE_CALLERS: ReadonlyArray<Problem["code"]> = [
  "channel_failed",
  "channel_owner_away",
  "channel_send_unknown",
];

const blamed = <A>(work: Effect.Effect<A, Problem>) =>
  Effect.mapError(work, (problem) =>
    NOT_THE_CALLERS.includes(problem.code) ? refusal("UNAVAILABLE", problem) : problem,
  );

export const channelHandlers: Effect.Effect<ChannelHandlers, never, Channels | Storage> = Effect.gen(function* () {
  const channels = yield* Channels;
  const storage = yield* Storage;
  const clock = yield* Effect.clock;

  const use = <A>(work: (engine: ChannelEngine) => Effect.Effect<A, Problem>) =>
    blamed(Effect.flatMap(channels.engine, work));

  /** A send that has failed may be tried again under its key, unless it may have gone. */
  const once = Effect.fnUntraced(function* (key: string, send: Effect.Effect<Sent, Problem>) {
    const record = { space: RECEIPTS, key, expiresAtMs: clock.unsafeCurrentTimeMillis() + RECEIPT_TERM_MS };
    if (!(yield* storage.commit([{ op: "put", ...record, value: null, ifRevision: null }]))) {
      return ((yield* storage.get(RECEIPTS, key))?.value as Sent | null) ?? (yield* Effect.fail(UNDER_WAY));
    }
    const value = yield* Effect.tapError(send, ({ code }) =>
      code === "channel_send_unknown"
        ? Effect.void
        : Effect.ignore(storage.commit([{ op: "delete", space: RECEIPTS, key }])),
    );
    yield* Effect.ignore(storage.commit([{ op: "put", ...record, value }]));
    return value;
  });

  return {
    "channels.status": (query) => use(({ status }) => status(query)),
    "channels.start": ({ channel, accountId }) =>
      Effect.map(
        use(({ accounts }) => accounts.start(channel, accountId)),
        (status) => ({ channel, accountId: status.accountId, started: status.running === true }),
      ),
    "channels.stop": ({ channel, accountId }) =>
      Effect.map(
        use(({ accounts }) => accounts.stop(channel, accountId)),
        (status) => ({ channel, accountId: status.accountId, stopped: status.running !== true }),
      ),
    send: ({ idempotencyKey: runId, message: text, mediaUrl, mediaUrls = [], asVoice, ...asked }, { connect }) => {
      const media = [...new Set([mediaUrl, ...mediaUrls].filter(isText))];
      if (!isText(text) && media.length === 0) {
        return invalidRequest("There is nothing to send.", "Give a message, or a mediaUrl.");
      }
      const payloads = [{ text, mediaUrls: media, audioAsVoice: asVoice }];
      // An admin can have the host run any code, and so read any file.
      const trustsMedia = holdsScope(connect.scopes, "operator.admin");
      const send = Effect.map(
        channels.announce({ ...asked, runId, payloads, trustsMedia }),
        ({ results, cancelled, ...address }): Sent => ({
          runId,
          ...address,
          ...(results.length > 0 && { messageId: results.at(-1)?.messageId }),
          cancelled: cancelled > 0,
        }),
      );
      return blamed(asked.dryRun ? send : once(runId, send));
    },
  };
});
