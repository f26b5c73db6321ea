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

export interface Grants {
  /** For a client with the secret. `POST {pluginId, id, scopes}` sets a tab's cookie, and `DELETE` drops them all. */
  readonly serve: RequestHandler;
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

    const issue = (body: unknown, response: ServerResponse): void => {
      const [pluginId, id, scopes] = [getIn(body, ["pluginId"]), getIn(body, ["id"]), textsIn(getIn(body, ["scopes"]))];
      const lock = tabsFor(scopes).find(({ tab }) => tab.pluginId === pluginId && tab.id === id)?.lock;
      if (!lock || !holdsScope(scopes, "operator.read")) {
        send(response, NO_SUCH_TAB);
        return;
      }
      const now = clock.unsafeCurrentTimeMillis();
      for (const [old, { expiresAt }] of issued) if (expiresAt <= now) issued.delete(old);
      // Cookies know no ports. With a keyed name, two gateways on one host do not overwrite each other's.
      const cookieId = signer.sign(JSON.stringify(lock)).slice(0, 12);
      const { reach, cookiePath } = lock;
      const expiresAt = now + GRANT_MS;
      issued.set(cookieId, { cookiePath, expiresAt });
      const cookie = grantCookie(cookieId, cookiePath, sealGrant(signer, { ...reach, expiresAt }), GRANT_MS);
      send(response, jsonReply(200, { ok: true, expiresInMs: GRANT_MS }, { "set-cookie": cookie }));
    };
    const drop = (response: ServerResponse): void => {
      for (const [id, { cookiePath }] of issued)
        response.appendHeader("set-cookie", grantCookie(id, cookiePath, "", 0));
      send(response, jsonReply(200, { ok: true }));
    };

    return {
      serve: (request, response) => {
        const signIn = gatekeeper.signIn(request, bearerOf(request));
        if (!signIn.ok) send(response, signInRefusal(signIn));
        else if (request.method === "DELETE") drop(response);
        else if (request.method !== "POST") send(response, statusReply(405, { allow: "POST, DELETE" }));
        else withJsonBody(request, response, (body) => issue(body, response), MAX_BODY_BYTES);
      },
      heldBy: (request, path, values) => {
        // A sandbox's origin is "null". Another site's script, which the cookie would follow too, names its own.
        if (request.headers.origin !== "null" && !gatekeeper.allowsOrigin(request)) return [];
        return grantsFor(signer, values, { method: request.method, path, now: clock.unsafeCurrentTimeMillis() });
      },
    };
  });
