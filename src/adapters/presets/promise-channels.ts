import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import { ChannelError } from "../../domain/channels/errors.js";
import type { ChannelsStatus, StatusQuery } from "../../domain/channels/status.js";
import type { DeliveryOrigin } from "../../domain/contract/hooks.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { between, boolean, listOf, only, optional, string, text } from "../../domain/shape.js";
import { type Announced, Channels } from "../../services/channels/channels.js";
import { Activity } from "../../services/host/activity.js";
import { configCheck } from "./argument-checks.js";
import type { OpenHost } from "./promise-core.js";

/** What its address leaves out comes from the last route of `sessionKey`, else from the only channel that is set up. */
export interface ChannelMessage extends DeliveryOrigin {
  readonly text?: string;
  /** Web addresses, or the paths of files. */
  readonly mediaUrls?: ReadonlyArray<string>;
  readonly replyToId?: string;
  readonly sessionKey?: string;
}

export interface HostChannels {
  status(query?: StatusQuery): Promise<ChannelsStatus>;
  /** Through the sending hooks, in as many parts as the channel needs. It rejects unless all of them went. */
  send(message: ChannelMessage): Promise<Announced>;
}

const name = optional(text);

const checkStatus = configCheck({
  query: only({ channel: name, probe: optional(boolean), timeoutMs: optional(between(1, 120_000)) }),
});

const checkSend = configCheck({
  message: only({
    ...{ channel: name, to: name, accountId: name, replyToId: name, sessionKey: name },
    threadId: optional((given) => (typeof given === "number" ? undefined : text(given))),
    text: optional(string),
    mediaUrls: optional(listOf(text)),
  }),
});

export const promiseChannels = ({ services, settle }: OpenHost): HostChannels => {
  const channels = Context.get(services, Channels);
  const run = <A>(work: Effect.Effect<A, Problem>): Promise<A> =>
    settle(
      Context.get(services, Activity).admit(
        Effect.mapError(work, (problem) => (problem instanceof Error ? problem : new ChannelError(problemOf(problem)))),
      ),
    );
  return {
    status: async (query = {}) => {
      checkStatus(query);
      return run(Effect.flatMap(channels.engine, ({ status }) => status(query)));
    },
    send: async (message) => {
      checkSend(message);
      const { text, mediaUrls = [], ...address } = message;
      return run(channels.announce({ ...address, payloads: [{ text, mediaUrls: [...mediaUrls] }], trustsMedia: true }));
    },
  };
};
