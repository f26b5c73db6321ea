import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { waitResultOf } from "../../domain/chat/wire.js";
import { closedRoster } from "../../domain/config/agents.js";
import type { SubagentRuntime } from "../../domain/contract/agents.js";
import { copyData, isText } from "../../domain/data.js";
import { agentNamed } from "../../domain/models/choice.js";
import { storedKey } from "../../domain/sessions/keys.js";
import { number, object, optional, strings, text } from "../../domain/shape.js";
import { checked, ignoredIn, LONGEST_MS, mayChoose, subagentRequest } from "../../domain/subagents/requests.js";
import { textOf } from "../../domain/turns/messages.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Models } from "../../services/turns/models.js";
import { Subagents } from "../../services/turns/subagents.js";
import { Turns } from "../../services/turns/turns.js";
import { needingWrite } from "./grants.js";
import { tooSlow, unloading } from "./llm.js";
import type { RuntimeUser } from "./user.js";

const WAIT_MS = 30_000;
const MESSAGES = { usual: 200, most: 1_000 };

const limitOf = (timeoutMs: number | undefined): number => Math.min(Math.max(1, timeoutMs ?? WAIT_MS), LONGEST_MS);

export const warnOfIgnored = ({ warn }: RuntimeUser, call: string, params: Record<string, unknown>): void => {
  for (const key of ignoredIn(params)) {
    warn({ code: "run_option_ignored", message: `${call}: ${key} has no effect in Chela.`, fix: "Leave it out." });
  }
};

/** `api.runtime.subagent`. */
export const makeSubagentRuntime: Effect.Effect<
  (user: RuntimeUser) => SubagentRuntime,
  never,
  HostConfig | ModuleLoader | RunningHost | SessionStore
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const loader = yield* ModuleLoader;
  const store = yield* SessionStore;
  const { call, run } = yield* RunningHost;

  const complete = Effect.fnUntraced(function* (
    { plugin }: RuntimeUser,
    params: Parameters<SubagentRuntime["complete"]>[0],
  ) {
    const shape = {
      agentId: text,
      message: text,
      ...strings("extraSystemPrompt", "model"),
      timeoutMs: optional(number),
    };
    yield* checked("subagent.complete", object(shape), params);
    const models = yield* Models;
    const agentId = yield* agentNamed(closedRoster(config.roster), params.agentId);
    const model = isText(params.model) ? params.model : undefined;
    const chain = yield* models.resolve({ agentId, model });
    if (model) yield* mayChoose(plugin, chain[0]);
    // The grant covers the model that was asked for, and no fall-back.
    const asking = models.complete(model ? [chain[0]] : chain, {
      systemPrompt: params.extraSystemPrompt ?? "",
      messages: [{ role: "user", content: params.message, timestamp: 0 }],
    });
    const duration = limitOf(params.timeoutMs);
    const answer = yield* Effect.timeoutFail(asking, { duration, onTimeout: () => tooSlow(duration, "timeoutMs") });
    return { text: textOf(answer) };
  });

  const waitForRun = Effect.fnUntraced(function* (params: Parameters<SubagentRuntime["waitForRun"]>[0]) {
    yield* checked("subagent.waitForRun", object({ runId: text, timeoutMs: optional(number) }), params);
    const { runId, timeoutMs } = params;
    return Option.match(yield* Effect.timeoutOption((yield* Turns).wait(runId), limitOf(timeoutMs)), {
      onNone: () => waitResultOf(runId, undefined),
      onSome: (result) =>
        result ? waitResultOf(runId, result) : { runId, status: "error" as const, error: "unknown run" },
    });
  });

  const getSessionMessages: SubagentRuntime["getSessionMessages"] = (params) =>
    run(
      Effect.gen(function* () {
        yield* checked("subagent.getSessionMessages", object({ sessionKey: text, limit: optional(number) }), params);
        const limit = Math.min(Math.max(1, Math.floor(params.limit ?? MESSAGES.usual)), MESSAGES.most);
        const entry = yield* store.get(storedKey(config.roster, params.sessionKey));
        const messages = entry ? yield* store.messages(entry, Math.max(0, entry.messageCount - limit)) : [];
        return { messages: copyData([...messages]) };
      }),
    );

  return (user) => ({
    complete: needingWrite(loader, "subagent.complete", (params) =>
      call(Effect.raceFirst(unloading(user), complete(user, params)), params?.signal),
    ),
    run: needingWrite(loader, "subagent.run", (params) => {
      const parent = { plugin: user.plugin, origin: loader.currentRun() };
      return call(
        Effect.gen(function* () {
          const request = yield* subagentRequest(params);
          warnOfIgnored(user, "subagent.run", params);
          params.assertCurrent?.();
          const { runId, sessionKey, model } = yield* (yield* Subagents).spawn(
            parent,
            request,
            params.deliver === true,
          );
          return { runId, sessionKey, runtime: { harness: "openclaw", provider: model.provider, model: model.id } };
        }),
      );
    }),
    waitForRun: (params) => call(waitForRun(params)),
    getSessionMessages,
    getSession: getSessionMessages,
    deleteSession: needingWrite(loader, "subagent.deleteSession", (params) =>
      call(
        Effect.zipRight(
          checked("subagent.deleteSession", object({ sessionKey: text }), params),
          Effect.flatMap(Subagents, ({ remove }) => remove(user.id, params.sessionKey)),
        ),
      ),
    ),
  });
});
