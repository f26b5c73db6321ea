import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { resolveSession } from "../../domain/config/agents.js";
import type {
  AgentSessionRuntime,
  RuntimeSessionEntry,
  SessionEntryPatch,
} from "../../domain/contract/runtime-sessions.js";
import { copyData, formatIssues, type Issue, isRecord } from "../../domain/data.js";
import { type Edits, edited, editsIn, editsIssue, stillApply } from "../../domain/sessions/edits.js";
import { newEntry, type SessionEntry } from "../../domain/sessions/entry.js";
import { storedKey } from "../../domain/sessions/keys.js";
import { func, object, optional, type Shape, string, text } from "../../domain/shape.js";
import { sessionFor } from "../../domain/turns/request.js";
import { Environment } from "../../services/environment.js";
import { HostConfig } from "../../services/host-config.js";
import { RunningHost } from "../../services/running-host.js";
import { SessionStore } from "../../services/session-store.js";
import { plainError } from "../bridge/plugin-call.js";

const MAX_ATTEMPTS = 1_000;

const ADDRESS = { sessionKey: text, agentId: optional(string) };

const refuse = (issue: Issue | undefined, under: string): void => {
  if (!issue) return;
  throw plainError({
    code: "request_invalid",
    message: `${formatIssues([issue], [under])}.`,
    fix: "Correct the call.",
  });
};

const check = (params: unknown, more: Record<string, Shape> = {}): void =>
  refuse(object({ ...ADDRESS, ...more })(params), "params");

const shown = (entry: SessionEntry): RuntimeSessionEntry => ({ ...copyData(entry) });

/** `api.runtime.agent.session`. It is the same for every plugin. */
export const makeAgentSessionRuntime = Effect.gen(function* () {
  const config = yield* HostConfig;
  const environment = yield* Environment;
  const store = yield* SessionStore;
  const { run, callSync } = yield* RunningHost;
  const clock = yield* Effect.clock;

  const agentOf = (agentId: string | undefined): string | undefined =>
    Either.getOrUndefined(resolveSession(config.roster, { agentId }))?.agentId ?? agentId;

  const checkedEdits = (seen: SessionEntry, answer: Edits, isWhole: boolean): Edits => {
    const edits = editsIn(seen, answer, isWhole);
    refuse(editsIssue(edits), "entry");
    return copyData(edits);
  };

  const patch = async (params: SessionEntryPatch): Promise<RuntimeSessionEntry | null> => {
    check(params, { update: func, fallbackEntry: optional(object()), assertCommitAllowed: optional(func) });
    const { sessionKey, agentId, fallbackEntry } = params;
    const session = Either.getOrThrowWith(sessionFor(config.roster, { sessionKey, agentId }), plainError);
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const stored = await run(store.get(session.sessionKey));
      if (!stored && !fallbackEntry) return null;
      const blank = newEntry(session, crypto.randomUUID(), clock.unsafeCurrentTimeMillis());
      const seen = stored ?? edited(blank, checkedEdits(blank, fallbackEntry ?? {}, false));
      const answer = await params.update(shown(seen), { existingEntry: stored && shown(stored) });
      if (!isRecord(answer)) return stored ? shown(stored) : null;
      const edits = checkedEdits(seen, answer, params.replaceEntry === true);
      const activity = !params.preserveActivity && { updatedAt: clock.unsafeCurrentTimeMillis() };
      let applies = false;
      const written = store.update(session.sessionKey, (current) => {
        applies = current ? stillApply(edits, seen, current) : !stored;
        if (!applies) return undefined;
        params.assertCommitAllowed?.();
        return { entry: { ...edited(current ?? seen, edits), ...activity } };
      });
      const entry = await run(written);
      if (entry && applies) return shown(entry);
    }
    throw plainError({
      code: "session_conflict",
      message: "The same fields of the session kept changing while update() ran.",
      fix: "Do not write to the session from inside update().",
    });
  };

  return {
    resolveStorePath: (_store, options) =>
      environment.resolvePath(environment.stateDir, `agents/${agentOf(options?.agentId)}/sessions/sessions.json`),
    getSessionEntry: (params) => {
      check(params);
      const entry = callSync(store.get(storedKey(config.roster, params.sessionKey, params.agentId)));
      return entry && shown(entry);
    },
    listSessionEntries: (params) =>
      callSync(store.list({ keyPrefix: `agent:${agentOf(params?.agentId)}:` })).map((entry) => ({
        sessionKey: entry.sessionKey,
        entry: shown(entry),
      })),
    patchSessionEntry: patch,
    updateSessionStoreEntry: patch,
    upsertSessionEntry: async (params) => {
      check(params, { entry: object() });
      await patch({ ...params, fallbackEntry: {}, replaceEntry: true, update: () => params.entry });
    },
  } satisfies AgentSessionRuntime;
});
