import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { waitResultOf } from "../../domain/chat/wire.js";
import type { SubagentRuntime } from "../../domain/contract/agents.js";
import { copyData } from "../../domain/data.js";
import { storedKey } from "../../domain/sessions/keys.js";
import { number, object, optional, text } from "../../domain/shape.js";
import { checked, ignoredIn, LONGEST_MS, subagentRequest } from "../../domain/subagents/requests.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { ModuleLoader } from "../../services/ports/module-loader.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Subagents } from "../../services/turns/subagents.js";
import { Turns } from "../../services/turns/turns.js";
import { needingWrite } from "./grants.js";
import type { RuntimeUser } from "./user.js";

const WAIT_MS = 30_000;
const MESSAGES = { usual: 200, most: 1_000 };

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

  const waitForRun = Effect.fnUntraced(function* (params: Parameters<SubagentRuntime["waitForRun"]>[0]) {
    yield* checked("subagent.waitForRun", object({ runId: text, timeoutMs: optional(number) }), params);
    const { runId, timeoutMs } = params;
    const limit = Math.min(Math.max(1, timeoutMs ?? WAIT_MS), LONGEST_MS);
    return Option.match(yield* Effect.timeoutOption((yield* Turns).wait(runId), limit), {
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
