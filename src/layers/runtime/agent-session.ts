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
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Environment } from "../../services/ports/environment.js";
import { SessionEnds } from "../../services/sessions/session-ends.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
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
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const environment = yield* Environment;
  const store = yield* SessionStore;
  const { run, call, callSync } = yield* RunningHost;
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
      const touched = !params.preserveActivity && { updatedAt: clock.unsafeCurrentTimeMillis() };
      let applies = false;
      const written = store.update(session.sessionKey, (current) => {
        applies = current ? stillApply(edits, seen, current) : !stored;
        if (!applies) return undefined;
        params.assertCommitAllowed?.();
        return { entry: { ...edited(current ?? seen, edits), ...touched } };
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

  const create: AgentSessionRuntime["createSessionEntry"] = async (params) => {
    const shape = object({
      key: text,
      agentId: optional(string),
      initialEntry: optional(object()),
      afterCreate: optional(func),
    });
    refuse(shape(params), "params");
    const { key: given, agentId, label, initialEntry } = params;
    const session = Either.getOrThrowWith(sessionFor(config.roster, { sessionKey: given, agentId }), plainError);
    const { sessionKey: key } = session;
    const sessionId = crypto.randomUUID();
    const initial = { ...checkedEdits(newEntry(session, sessionId, 0), { label, ...initialEntry }, false), sessionId };
    const entry = await call(Effect.flatMap(Sessions, (sessions) => sessions.ensure(session, initial)));
    if (entry.sessionId !== sessionId) {
      throw plainError({ code: "session_conflict", message: `The session ${key} exists.`, fix: "Choose another key." });
    }
    const created = { key, agentId: session.agentId, sessionId, entry: shown(entry) };
    try {
      const { pluginExtensions } = (await params.afterCreate?.(copyData(created))) ?? {};
      const final = pluginExtensions && (await patch({ sessionKey: key, update: () => ({ pluginExtensions }) }));
      return { ...created, entry: final ?? created.entry };
    } catch (thrown) {
      await call(Effect.flatMap(SessionEnds, (ends) => ends.delete(key)));
      throw thrown;
    }
  };

  const admitted: AgentSessionRuntime["runWithWorkAdmission"] = async (params, work) => {
    check(params);
    const key = storedKey(config.roster, params.sessionKey, params.agentId);
    const over = new AbortController();
    const stopWatching = store.onChange(({ before, after }) => {
      if (before?.sessionKey === key && before.sessionId !== after?.sessionId) over.abort();
    });
    const signal = params.signal ? AbortSignal.any([params.signal, over.signal]) : over.signal;
    const working = Effect.promise(async (cut) => work(AbortSignal.any([signal, cut])));
    return run(activity.admit(working)).finally(stopWatching);
  };

  return {
    createSessionEntry: create,
    runWithWorkAdmission: admitted,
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
