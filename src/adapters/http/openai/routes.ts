import { unescape as decodePath } from "node:querystring";
import * as Effect from "effect/Effect";
import { withoutQuery } from "../../../domain/gateway/paths.js";
import { modelIds } from "../../../domain/openai/request.js";
import { HostConfig } from "../../../services/host/host-config.js";
import type { RequestHandler } from "../connections.js";
import { jsonReply, type Reply, send, statusReply } from "../replies.js";
import { type ChatCompletionsNeeds, makeChatCompletions } from "./chat-completions.js";
import { errorReply } from "./errors.js";

const modelsReply = (ids: ReadonlyArray<string>, wanted: string): Reply => {
  const data = ids.map((id) => ({ id, object: "model", created: 0, owned_by: "openclaw" }));
  if (!wanted) return jsonReply(200, { object: "list", data });
  const found = data.find(({ id }) => id === wanted);
  const message = `There is no such model. There are: ${ids.join(", ")}.`;
  return found ? jsonReply(200, found) : errorReply(404, { message, code: "model_not_found", param: "model" });
};

/** The paths of OpenAI's API, for a request that is already authorised. */
export const makeOpenAiRoutes: Effect.Effect<RequestHandler, never, ChatCompletionsNeeds> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const complete = yield* makeChatCompletions;
  return (request, response) => {
    const path = withoutQuery(request.url ?? "");
    const allow = path === "/v1/chat/completions" ? "POST" : "GET";
    if (request.method !== allow) send(response, statusReply(405, { allow }));
    else if (allow === "POST") complete(request, response);
    else send(response, modelsReply(modelIds(config.roster), decodePath(path.slice("/v1/models/".length))));
  };
});
