import type { IncomingMessage, ServerResponse } from "node:http";
import * as Effect from "effect/Effect";
import { opens } from "../../domain/ui/grant.js";
import { PROBE } from "../../domain/ui/grant-cookie.js";
import { OWN_FOLDER, PAGE_HEADER, sandboxOf } from "../../domain/ui/settings.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { Gatekeeper } from "../http/endpoints.js";
import type { Pass } from "../http/plugin-routes.js";
import { type Reply, send, statusReply } from "../http/replies.js";
import type { TabListNeeds } from "../http/tab-list.js";
import { confine } from "./confine.js";
import { readPage, sendFile } from "./files.js";
import { makeGrants } from "./grants.js";
import { PROBE_IMAGE, PROBE_PAGE } from "./probe.js";

const UNBUILT: Reply = {
  ...statusReply(503, { [PAGE_HEADER]: "unbuilt" }),
  body: 'The Control UI is not built. Run "npm run build" in Chela\'s checkout, and reload this page.',
};

interface UiServer {
  /** The page and what belongs to it. `path` is what follows the page's base. */
  readonly serve: (path: string, request: IncomingMessage, response: ServerResponse) => void;
  /** What a request's grant cookies are worth at plugins' routes. A probe is answered here. */
  readonly passFor: (
    path: string,
    values: ReadonlyArray<string>,
    request: IncomingMessage,
    response: ServerResponse,
  ) => Pass | "answered" | undefined;
}

export const makeUiServer = (gatekeeper: Gatekeeper): Effect.Effect<UiServer, never, HostConfig | TabListNeeds> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const grants = yield* makeGrants(gatekeeper);
    let files: ReturnType<typeof readPage>;

    const serveFile = (path: string, request: IncomingMessage, response: ServerResponse): void => {
      files ??= readPage();
      const file = path === `${OWN_FOLDER}probe` ? PROBE_PAGE : files?.get(path);
      if (file) sendFile(request, response, file);
      else send(response, files ? statusReply(404) : UNBUILT);
    };

    return {
      serve: (path, request, response) => {
        const { method, url = "" } = request;
        if (path === `${OWN_FOLDER}grants`) grants.serve(request, response);
        else if (path === `${OWN_FOLDER}probe` && method === "POST") grants.redeem(request, response);
        else if (method !== "GET" && method !== "HEAD") send(response, statusReply(405, { allow: "GET, HEAD" }));
        // The page names its files relative to its own path, which must therefore end in a slash.
        else if (path === "") send(response, statusReply(302, { location: url.replace(/\?.*|$/s, "/") }));
        else serveFile(path, request, response);
      },
      passFor: (path, values, request, response) => {
        const held = grants.heldBy(request, path, values);
        if (held.length === 0) return undefined;
        if (request.url === `${path}?${PROBE}`) {
          sendFile(request, response, PROBE_IMAGE);
          return "answered";
        }
        confine(response, sandboxOf(config.settings.gateway?.controlUi));
        return (route) => held.some((grant) => opens(grant, route));
      },
    };
  });
