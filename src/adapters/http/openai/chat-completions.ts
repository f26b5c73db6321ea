import { randomUUID } from "node:crypto";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import { isText } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { Narration } from "../../../domain/openai/narration.js";
import { type CompletionRequest, readCompletionRequest } from "../../../domain/openai/request.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { AgentEvents } from "../../../services/turns/agent-events.js";
import { Turns } from "../../../services/turns/turns.js";
import type { RequestHandler } from "../connections.js";
import { withJsonBody } from "../json-body.js";
import { send } from "../replies.js";
import { Completion } from "./completion.js";
import { issueReply, problemReply } from "./errors.js";

const MAX_BODY_BYTES = 20 * 1024 * 1024;

/** Proxies and clients drop a stream that is silent while a tool runs, or an approval is awaited. */
const KEEP_ALIVE_MS = 15_000;

const FAILED: Problem = { code: "turn_failed", message: "The host failed.", fix: "See its log." };

export type ChatCompletionsNeeds = AgentEvents | HostConfig | Reporter | Turns;

/** `POST /v1/chat/completions`, for a request that is already authorised. A client that hangs up aborts its turn. */
export const makeChatCompletions: Effect.Effect<RequestHandler, never, ChatCompletionsNeeds> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const events = yield* AgentEvents;
  const reporter = yield* Reporter;
  const turns = yield* Turns;
  const clock = yield* Effect.clock;
  const runFork = Runtime.runFork(yield* Effect.runtime<never>());

  const streamed = Effect.fnUntraced(function* ({ turn }: CompletionRequest, completion: Completion) {
    const narration = new Narration();
    const stop = events.subscribe(({ runId, stream, data }) => {
      if (runId !== turn.runId) return;
      if (stream === "assistant") completion.say(narration.next(String(data.text), String(data.delta)));
    });
    yield* Effect.addFinalizer(() => Effect.sync(stop));
    const beat = Effect.sync(() => completion.keepAlive());
    yield* Effect.forkScoped(Effect.forever(Effect.delay(beat, KEEP_ALIVE_MS)));
    const result = yield* turns.run(turn);
    if (!result.error) completion.say(narration.close());
    return result;
  }, Effect.scoped);

  const answer = (asked: CompletionRequest, completion: Completion): Effect.Effect<void> =>
    (asked.stream ? streamed(asked, completion) : turns.run(asked.turn)).pipe(
      Effect.match({
        onSuccess: (result) =>
          result.error ? completion.fail(problemReply(result.error, true)) : completion.finish(result),
        onFailure: (refusal) => completion.fail(problemReply(refusal, false)),
      }),
      Effect.catchAllCause((cause) =>
        Effect.sync(() => {
          reporter.log({ level: "error", source: "gateway", message: `A completion failed: ${Cause.pretty(cause)}` });
          completion.fail(problemReply(FAILED, true));
        }),
      ),
    );

  return (request, response) => {
    const header = (name: string): string | undefined => [request.headers[`x-openclaw-${name}`]].find(isText)?.trim();
    const serve = (body: unknown): void => {
      const now = clock.unsafeCurrentTimeMillis();
      const images = config.settings.gateway?.http?.endpoints?.chatCompletions?.images ?? {};
      const runId = `chatcmpl_${randomUUID()}`;
      const asked = readCompletionRequest(body, { header, roster: config.roster, images, runId, now });
      if (Either.isLeft(asked)) send(response, issueReply(asked.left));
      else if (!response.destroyed) {
        const fiber = runFork(Effect.interruptible(answer(asked.right, new Completion(response, asked.right, now))));
        response.once("close", () => fiber.unsafeInterruptAsFork(fiber.id()));
      }
    };
    withJsonBody(request, response, serve, MAX_BODY_BYTES);
  };
});
