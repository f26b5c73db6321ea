import type { IncomingMessage, ServerResponse } from "node:http";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { withoutQuery } from "../../domain/gateway/paths.js";
import { type HostPath, isGuarded, isHostPath } from "../../domain/gateway/routes.js";
import { isOpenAiPath } from "../../domain/openai/settings.js";
import { messageOf, plainLine } from "../../domain/text.js";
import type { HostServices, Ports } from "../../services/all.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import type { RequestHandler } from "./connections.js";
import type { Gatekeeper } from "./endpoints.js";
import { bearerOf } from "./gatekeeper.js";
import { takeGrants } from "./grant-cookies.js";
import { makeLazyEndpoints } from "./lazy-endpoints.js";
import { makeLazyUi } from "./lazy-ui.js";
import type { Router } from "./listener.js";
import { makeLazyOpenAiRoutes } from "./openai/lazy-routes.js";
import { makePluginRoutes } from "./plugin-routes.js";
import { makeProbes } from "./probes.js";
import { send, signInRefusal, statusReply } from "./replies.js";
import { makeToolsInvoke } from "./tools-invoke.js";

const READ = ["GET", "HEAD"];
const POST = ["POST"];

/** The host's own paths come first, then the Control UI and plugins. Closing the scope says goodbye to socket clients. */
export const makeRouter = (gatekeeper: Gatekeeper): Effect.Effect<Router, never, HostServices | Ports | Scope.Scope> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const endpoints = yield* makeLazyEndpoints(gatekeeper);
    const pluginRoutes = yield* makePluginRoutes(gatekeeper, endpoints);
    const servePageOrPlugin = yield* makeLazyUi(gatekeeper, pluginRoutes);
    const { health, ready, startup } = yield* makeProbes(gatekeeper);
    const openAiRoutes = yield* makeLazyOpenAiRoutes;
    const hostRoutes: Record<HostPath, readonly [methods: ReadonlyArray<string>, handle: RequestHandler]> = {
      "/health": [READ, health],
      "/healthz": [READ, health],
      "/ready": [READ, ready],
      "/readyz": [READ, ready],
      "/startup": [READ, startup],
      "/startupz": [READ, startup],
      "/tools/invoke": [POST, yield* makeToolsInvoke],
      "/rpc": [POST, endpoints.request],
    };

    const serveHost = (path: HostPath, request: IncomingMessage, response: ServerResponse): void => {
      const [methods, handle] = hostRoutes[path];
      if (!methods.includes(request.method ?? "")) {
        send(response, statusReply(405, { allow: methods.join(", ") }));
        return;
      }
      const signIn = isGuarded(path) ? gatekeeper.signIn(request, bearerOf(request)) : undefined;
      if (signIn?.ok === false) send(response, signInRefusal(signIn));
      else handle(request, response);
    };
    /** While these paths are off, a plugin may have them. */
    const servesOpenAi = (path: string): boolean =>
      config.settings.gateway?.http?.endpoints?.chatCompletions?.enabled === true && isOpenAiPath(path);
    const serveOpenAi: RequestHandler = (request, response) => {
      const signIn = gatekeeper.signIn(request, bearerOf(request));
      if (signIn.ok) openAiRoutes(request, response);
      else send(response, signInRefusal(signIn));
    };
    /** The table is made of plugins' own objects, which they may have spoilt since they registered them. */
    const giveUp = ({ socket }: IncomingMessage, thrown: unknown): void => {
      const message = plainLine(`A request could not be routed: ${messageOf(thrown)}`);
      reporter.log({ level: "error", source: "gateway", message });
      socket.destroy();
    };

    return {
      request: (request, response) => {
        const path = withoutQuery(request.url ?? "");
        if (isHostPath(path)) serveHost(path, request, response);
        else if (servesOpenAi(path)) serveOpenAi(request, response);
        else servePageOrPlugin(path, request, response).catch((thrown) => giveUp(request, thrown));
      },
      upgrade: (request, socket, head) => {
        // Node stops watching a socket that it hands over, and a reset would end the process.
        socket.setTimeout(0).on("error", () => {});
        // A grant opens no socket.
        takeGrants(request);
        const path = withoutQuery(request.url ?? "");
        if (isHostPath(path)) endpoints.upgrade(request, socket, head);
        else pluginRoutes.upgrade(path, request, socket, head).catch((thrown) => giveUp(request, thrown));
      },
    };
  });
