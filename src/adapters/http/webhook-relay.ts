/** A channel adds its webhook's route when its account starts, so only the owner has it. Other replicas pass requests on. */
import type { IncomingMessage, ServerResponse } from "node:http";
import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import { settleRoutes } from "../../domain/gateway/late-routes.js";
import { readPath, withoutQuery } from "../../domain/gateway/paths.js";
import { type Claim, takes } from "../../domain/gateway/routes.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Topic } from "../../domain/replicas/topic.js";
import { Channels } from "../../services/channels/channels.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { Replicas } from "../../services/host/replicas.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { MAX_BODY_BYTES } from "./json-body.js";
import type { Ending, Serve } from "./plugin-routes.js";
import { endToEnd, type PackedRequest, type PackedResponse, replay } from "./replay.js";
import { RETRY_SOON, type Reply, statusReply } from "./replies.js";

/** What a replica serves for the channels that it runs. */
interface Offer {
  readonly replica: string;
  readonly routes: ReadonlyArray<Pick<Claim, "key" | "match">>;
  /** The channels that have no more routes to come. */
  readonly settled: ReadonlyArray<string>;
}

const OFFERS: Topic<null, Offer> = "webhooks.offers";

/** Anyone can send requests for paths that nobody serves, and they must not each cost the database a round. */
const OFFERS_LAST_MS = 1_000;

/** `false` says that no handler took it. */
const RELAY: Topic<PackedRequest, PackedResponse | false> = "webhooks.relay";
const RELAY_MS = 60_000;

/** Of all the requests that are being passed on. They are held before anyone has checked their senders. */
const MAX_HELD_BYTES = 32 * 1024 * 1024;
const LEAST_BYTES = 64 * 1024;

const TRY_AGAIN = statusReply(503, RETRY_SOON);

/** Gives what to try with a request that no handler here has taken. `serveHere` takes those that others pass on. */
export const makeWebhookRelay = (
  serveHere: Serve,
): Effect.Effect<Serve, never, Channels | LateRoutes | Plugins | Replicas> =>
  Effect.gen(function* () {
    const channels = yield* Channels;
    const lateRoutes = yield* LateRoutes;
    const plugins = yield* Plugins;
    const replicas = yield* Replicas;
    const run = Runtime.runPromise(yield* Effect.runtime<never>());
    let offers: { readonly at: number; readonly all: Promise<ReadonlyArray<Offer>> } | undefined;
    let heldBytes = 0;

    const standings = Effect.suspend(() =>
      channels.list().length > 0
        ? Effect.map(channels.engine, ({ accounts }) => accounts.standings())
        : Effect.succeed([]),
    );

    replicas.answer(OFFERS, () =>
      Effect.map(standings, (all): Offer => {
        const own = all.filter(({ standing }) => standing !== "waiting");
        const isOwn = ({ owner }: { readonly owner: { readonly id: string } }): boolean =>
          own.some(({ pluginId }) => pluginId === owner.id);
        const snapshot = plugins.current();
        const routes = settleRoutes(snapshot, lateRoutes.all()).served.filter(isOwn);
        const takesAny = registered(snapshot.registry, "registerHttpHandler").some(isOwn);
        return {
          replica: replicas.id(),
          routes: takesAny ? [{ key: "/", match: "prefix" }] : routes.map(({ key, match }) => ({ key, match })),
          settled: own.filter(({ standing }) => standing === "settled").map(({ channel }) => channel),
        };
      }),
    );
    replicas.answer(RELAY, (packed) =>
      Effect.promise((signal) =>
        replay(packed, AbortSignal.any([signal, AbortSignal.timeout(RELAY_MS)]), (request, response) =>
          serveHere(withoutQuery(packed.url), request, response),
        ),
      ),
    );

    const currentOffers = (): Promise<ReadonlyArray<Offer>> => {
      const at = performance.now();
      if (!offers || at - offers.at > OFFERS_LAST_MS) offers = { at, all: run(replicas.ask(OFFERS, null)) };
      return offers.all;
    };

    const pass = async (owners: ReadonlyArray<Offer>, request: IncomingMessage, response: ServerResponse) => {
      const chunks: Buffer[] = [];
      let size = 0;
      let refusal: Reply | undefined;
      heldBytes += LEAST_BYTES;
      try {
        // Past a limit the rest is read and dropped: a client that is cut off while it sends never sees the answer.
        for await (const chunk of request as AsyncIterable<Buffer>) {
          if (size + chunk.length > MAX_BODY_BYTES) refusal = statusReply(413);
          else if (heldBytes > MAX_HELD_BYTES) refusal ??= TRY_AGAIN;
          if (refusal) continue;
          chunks.push(chunk);
          size += chunk.length;
          heldBytes += chunk.length;
        }
        if (refusal || heldBytes > MAX_HELD_BYTES) return refusal ?? TRY_AGAIN;
        const { method = "GET", url = "/", rawHeaders, socket } = request;
        const body = Buffer.concat(chunks).toString("base64");
        const packed = { method, url, headers: rawHeaders, body, remoteAddress: socket.remoteAddress };
        for (const { replica: to } of owners) {
          const [answer] = await run(replicas.ask(RELAY, packed, { to, withinMs: RELAY_MS }));
          if (answer === false) continue;
          if (!answer) offers = undefined;
          return answer ? deliver(answer, response) : TRY_AGAIN;
        }
        return "unclaimed";
      } catch (thrown) {
        if (request.complete) throw thrown;
        return "taken"; // The client has gone.
      } finally {
        heldBytes -= LEAST_BYTES + size;
      }
    };

    return async (path, request, response) => {
      const waiting = (await run(standings)).filter(({ standing }) => standing !== "settled");
      if (waiting.length === 0) return "unclaimed";
      const all = await currentOffers();
      const { key } = readPath(path);
      const owners = all.filter(({ routes }) => routes.some((route) => takes(route, key)));
      // A handler here may have read the body before it declined.
      if (owners.length > 0 && request.readableDidRead) return TRY_AGAIN;
      const ending = owners.length > 0 ? await pass(owners, request, response) : "unclaimed";
      if (ending !== "unclaimed" || request.method === "GET" || request.method === "HEAD") return ending;
      // During a take-over nobody has the route, and a platform that is told 404 does not deliver again.
      const isSettled =
        waiting.every(({ channel }) => all.some(({ settled }) => settled.includes(channel))) &&
        all.every(({ replica }) => replicas.others().includes(replica));
      return isSettled && owners.length === 0 ? ending : TRY_AGAIN;
    };
  });

const deliver = ({ status, headers, body }: PackedResponse, response: ServerResponse): Ending => {
  if (response.headersSent || response.destroyed) return "taken";
  const pairs = endToEnd(headers);
  for (const [name] of pairs) response.removeHeader(name);
  for (const [name, value] of pairs) response.appendHeader(name, value);
  response.statusCode = status;
  response.end(Buffer.from(body, "base64"));
  return "taken";
};
