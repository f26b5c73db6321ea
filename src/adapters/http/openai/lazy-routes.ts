import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import { once } from "../../../domain/once.js";
import { isOpenAiPath } from "../../../domain/openai/settings.js";
import { messageOf } from "../../../domain/text.js";
import { Reporter } from "../../../services/host/reporter.js";
import type { RequestHandler } from "../connections.js";
import { type Reply, refusal, sendInstead, statusReply } from "../replies.js";
import type { ChatCompletionsNeeds } from "./chat-completions.js";

const OFF = "This endpoint is off. Set gateway.http.endpoints.chatCompletions.enabled to true.";

/** For a path that nobody serves. */
export const notFound = (path: string): Reply =>
  isOpenAiPath(path) ? refusal(404, "not_found", OFF) : statusReply(404);

/** The routes' code is loaded by the first request for one of them. */
export const makeLazyOpenAiRoutes: Effect.Effect<RequestHandler, never, ChatCompletionsNeeds> = Effect.gen(
  function* () {
    const reporter = yield* Reporter;
    const runSync = Runtime.runSync(yield* Effect.runtime<ChatCompletionsNeeds>());
    const loaded = once(async () => runSync((await import("./routes.js")).makeOpenAiRoutes));
    return (request, response) => {
      loaded()
        .then((handle) => handle(request, response))
        .catch((thrown) => {
          reporter.log({ level: "error", source: "gateway", message: `A request failed: ${messageOf(thrown)}` });
          sendInstead(response, statusReply(500));
        });
    };
  },
);
