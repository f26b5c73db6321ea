import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import * as Effect from "effect/Effect";
import { getIn, textsIn } from "../../domain/data.js";
import { holdsScope } from "../../domain/gateway/events.js";
import { GRANT_MS, type Grant, grantsFor, type Signer, sealGrant } from "../../domain/ui/grant.js";
import { grantCookie } from "../../domain/ui/grant-cookie.js";
import type { RequestHandler } from "../http/connections.js";
import type { Gatekeeper } from "../http/endpoints.js";
import { bearerOf } from "../http/gatekeeper.js";
import { withJsonBody } from "../http/json-body.js";
import { jsonReply, refusal, send, signInRefusal, statusReply } from "../http/replies.js";
import { makeTabList, type TabListNeeds } from "../http/tab-list.js";

const MAX_BODY_BYTES = 16 * 1024;
const TICKET_MS = 30_000;
/** Past this many, the oldest is void. */
const MAX_TICKETS = 256;

/** By these, a framework behind a route may take a `GET` for a write. */
const OVERRIDES = ["x-http-method-override", "x-http-method", "x-method-override"];
const OVERRIDE_IN_QUERY = "_method";

const namesAnotherMethod = ({ headers, url = "" }: IncomingMessage): boolean =>
  OVERRIDES.some((name) => name in headers) || new URLSearchParams(url.replace(/^[^?]*/, "")).has(OVERRIDE_IN_QUERY);

const NO_SUCH_TAB = refusal(
  404,
  "not_found",
  "No protected tab has that pluginId and id, or these scopes may not see it.",
);

/** Its key is stored nowhere, so a restart voids every grant. */
export const makeSigner = (key: Buffer = randomBytes(32)): Signer => {
  const sign = (text: string): string => createHmac("sha256", key).update(text).digest("base64url");
  return {
    sign,
    verify: (text, signature) => {
      const [wanted, given] = [Buffer.from(sign(text)), Buffer.from(signature)];
      return wanted.length === given.length && timingSafeEqual(wanted, given);
    },
  };
};

interface Grants {
  /** For a client with the secret. `POST {pluginId, id, scopes}` sets a tab's cookie, and `DELETE` drops them all. */
  readonly serve: RequestHandler;
  /**
   * A browser keeps the cookies of a sandbox apart from those of its page, and takes them only from an answer to the
   * sandbox. So each answer of `serve` has a ticket, which a sandbox can `POST` once to be set the same cookies.
   */
  readonly redeem: RequestHandler;
  /** Those among a request's cookies that are good for it. */
  readonly heldBy: (request: IncomingMessage, path: string, values: ReadonlyArray<string>) => ReadonlyArray<Grant>;
}

export const makeGrants = (gatekeeper: Gatekeeper): Effect.Effect<Grants, never, TabListNeeds> =>
  Effect.gen(function* () {
    const clock = yield* Effect.clock;
    const tabsFor = yield* makeTabList;
    const signer = makeSigner();
    /** The cookies that a browser may still hold, by id. */
    const issued = new Map<string, { readonly cookiePath: string; readonly expiresAt: number }>();
    const tickets = new Map<string, { readonly cookies: ReadonlyArray<string>; readonly expiresAt: number }>();

    const setCookies = (response: ServerResponse, cookies: ReadonlyArray<string>, more?: object): void => {
      const now = clock.unsafeCurrentTimeMillis();
      for (const kept of [issued, tickets])
        for (const [old, { expiresAt }] of kept) if (expiresAt <= now) kept.delete(old);
      const ticket = randomBytes(24).toString("base64url");
      tickets.set(ticket, { cookies, expiresAt: now + TICKET_MS });
      if (tickets.size > MAX_TICKETS) tickets.delete(tickets.keys().next().value ?? "");
      send(response.setHeader("set-cookie", cookies), jsonReply(200, { ok: true, ticket, ...more }));
    };
    const redeem = (body: unknown, response: ServerResponse): void => {
      const [ticket = ""] = textsIn([getIn(body, ["ticket"])]);
      const { cookies = [], expiresAt = 0 } = tickets.get(ticket) ?? {};
      tickets.delete(ticket);
      if (expiresAt <= clock.unsafeCurrentTimeMillis()) send(response, statusReply(401));
      else response.setHeader("set-cookie", cookies).writeHead(204).end();
    };
    const issue = (body: unknown, response: ServerResponse): void => {
      const [pluginId, id, scopes] = [getIn(body, ["pluginId"]), getIn(body, ["id"]), textsIn(getIn(body, ["scopes"]))];
      const lock = tabsFor(scopes).find(({ tab }) => tab.pluginId === pluginId && tab.id === id)?.lock;
      if (!lock || !holdsScope(scopes, "operator.read")) {
        send(response, NO_SUCH_TAB);
        return;
      }
      // Cookies know no ports. With a keyed name, two gateways on one host do not overwrite each other's.
      const cookieId = signer.sign(JSON.stringify(lock)).slice(0, 12);
      const { reach, cookiePath } = lock;
      const expiresAt = clock.unsafeCurrentTimeMillis() + GRANT_MS;
      issued.set(cookieId, { cookiePath, expiresAt });
      const cookie = grantCookie(cookieId, cookiePath, sealGrant(signer, { ...reach, expiresAt }), GRANT_MS);
      setCookies(response, [cookie], { expiresInMs: GRANT_MS });
    };
    const drop = (response: ServerResponse): void =>
      setCookies(
        response,
        [...issued].map(([id, { cookiePath }]) => grantCookie(id, cookiePath, "", 0)),
      );

    return {
      serve: (request, response) => {
        const signIn = gatekeeper.signIn(request, bearerOf(request));
        if (!signIn.ok) send(response, signInRefusal(signIn));
        else if (request.method === "DELETE") drop(response);
        else if (request.method !== "POST") send(response, statusReply(405, { allow: "POST, DELETE" }));
        else withJsonBody(request, response, (body) => issue(body, response), MAX_BODY_BYTES);
      },
      redeem: (request, response) => withJsonBody(request, response, (body) => redeem(body, response), MAX_BODY_BYTES),
      heldBy: (request, path, values) => {
        // A sandbox's origin is "null". Another site's script, which the cookie would follow too, names its own.
        if (request.headers.origin !== "null" && !gatekeeper.allowsOrigin(request)) return [];
        if (namesAnotherMethod(request)) return [];
        return grantsFor(signer, values, { method: request.method, path, now: clock.unsafeCurrentTimeMillis() });
      },
    };
  });
