import * as Effect from "effect/Effect";
import type { Open } from "../../../../domain/contract/values.js";
import { mapStrings } from "../../../../domain/data.js";
import { jsonCopy } from "../../../../domain/gateway/methods.js";
import { registered } from "../../../../domain/registrations/registry.js";
import type { Registration } from "../../../../domain/registrations/row.js";
import { anything, listOf, object, type Shape, text } from "../../../../domain/shape.js";
import { GatewayEvents } from "../../../../services/gateway/gateway-events.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reporter } from "../../../../services/host/reporter.js";
import type { Catalog, SessionPluginOperations } from "../../groups/session-plugins.js";
import type { Handlers } from "../../handler.js";
import { invalidRequest } from "../../refusals.js";
import { makeAsker } from "./ask-plugin.js";
import type { Controls } from "./controls.js";

type Provider = Registration<"registerSessionCatalog">;

const SECONDS = 60;

const summaryOf = ({ names: [id = ""], args: [provider] }: Provider): Catalog => ({
  id,
  label: provider.label,
  capabilities: { continueSession: Boolean(provider.continueSession), archive: Boolean(provider.archive) },
  hosts: [],
});

const unknownCatalog = (id: string) => invalidRequest(`unknown session catalog: ${id}`, "See sessions.catalog.list.");

/** Sessions that plugins know of elsewhere. */
export const catalogHandlers = Effect.gen(function* () {
  const config = yield* HostConfig;
  const events = yield* GatewayEvents;
  const { redact } = yield* Reporter;
  const { serving, ask } = yield* makeAsker;

  /** Ids and cursors come back in the next request, so they stay as they are, however like a secret they look. */
  const masked = <A>(value: A): A => mapStrings(value, redact, /(Id|Cursor)$/);

  const providers = (catalogId: string | undefined) =>
    Effect.map(serving, ({ registry }) =>
      registered(registry, "registerSessionCatalog").filter(({ names }) => !catalogId || names.includes(catalogId)),
    );

  /** A provider that fails is told of in its own place, and holds up no other. */
  const listOne = (provider: Provider, query: Open, report: (catalog: Catalog) => void): Effect.Effect<Catalog> => {
    const summary = summaryOf(provider);
    let isOver = false;
    const onHost = (host: Open): void => {
      if (!isOver) report({ ...summary, hosts: [masked(jsonCopy(host) as Open)] });
    };
    const call = (signal: AbortSignal) => provider.args[0].list({ ...query, onHost, signal });
    return ask<Open[]>(provider.owner, `catalog ${summary.id} list()`, SECONDS, listOf(object()), call).pipe(
      Effect.match({
        onSuccess: (hosts): Catalog => ({ ...summary, hosts: masked(hosts) }),
        onFailure: ({ code, message }): Catalog => ({ ...summary, error: { code, message } }),
      }),
      Effect.ensuring(
        Effect.sync(() => {
          isOver = true;
        }),
      ),
    );
  };

  const onThread = <A>(
    step: "read" | "continueSession" | "archive",
    shape: Shape,
    { catalogId, ...thread }: Open<{ catalogId: string; hostId: string; threadId: string }>,
  ) =>
    Effect.gen(function* () {
      const [found] = yield* providers(catalogId);
      if (!found) return yield* unknownCatalog(catalogId);
      const [provider] = found.args;
      if (!provider[step]) {
        return yield* invalidRequest(`The catalog ${catalogId} has no ${step}().`, "See its capabilities.");
      }
      const params = { agentId: config.roster.defaultId, ...thread };
      return yield* ask<A>(found.owner, `catalog ${catalogId} ${step}()`, SECONDS, shape, () =>
        provider[step]?.(params),
      );
    });

  const handlers: Omit<Handlers<typeof SessionPluginOperations>, keyof Controls> = {
    "sessions.catalog.list": Effect.fnUntraced(function* (request, { connId }) {
      // The answer is always whole, which a caller that allows less takes too.
      const { catalogId, progressId, metadataOnly, allowPartialResults: _allowed, ...given } = request;
      const query = { agentId: config.roster.defaultId, ...given };
      const found = yield* providers(catalogId);
      if (catalogId && found.length === 0) return yield* unknownCatalog(catalogId);
      if (metadataOnly) return { catalogs: found.map(summaryOf) };
      const report = (catalog: Catalog): void => {
        const payload = { progressId, agentId: query.agentId, catalog };
        if (progressId) events.publish({ event: "sessions.catalog.host", payload, connIds: new Set([connId]) });
      };
      const catalogs = yield* Effect.forEach(found, (one) => listOne(one, query, report), { concurrency: "unbounded" });
      return { catalogs };
    }),
    "sessions.catalog.read": (request) =>
      Effect.map(onThread<Open<{ items: Open[] }>>("read", object({ items: listOf(anything) }), request), masked),
    "sessions.catalog.continue": (request) =>
      Effect.map(
        onThread<{ sessionKey: string }>("continueSession", object({ sessionKey: text }), request),
        ({ sessionKey }) => ({ sessionKey }),
      ),
    "sessions.catalog.archive": (request) => Effect.as(onThread("archive", anything, request), { ok: true }),
  };
  return handlers;
});
