import * as Effect from "effect/Effect";
import { boundedJsonIssue } from "../../../../domain/bounded-json.js";
import type { Session } from "../../../../domain/config/agents.js";
import type { JsonValue } from "../../../../domain/contract/values.js";
import { copyData, formatIssues } from "../../../../domain/data.js";
import { type Edits, edited } from "../../../../domain/sessions/edits.js";
import type { SessionEntry } from "../../../../domain/sessions/entry.js";
import { SessionError, sessionNotFound } from "../../../../domain/sessions/errors.js";
import { withExtension } from "../../../../domain/sessions/extensions.js";
import { storedKey } from "../../../../domain/sessions/keys.js";
import { shownEntry } from "../../../../domain/sessions/rows.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { InternalHooks } from "../../../../services/plugins/internal-hooks.js";
import { SessionEnds } from "../../../../services/sessions/session-ends.js";
import { SessionStore } from "../../../../services/sessions/session-store.js";
import { Sessions } from "../../../../services/sessions/sessions.js";
import { AgentRuntimes } from "../../../../services/turns/agent-runtimes.js";
import { Turns } from "../../../../services/turns/turns.js";
import { pageOf } from "../../../sessions/listing.js";
import type { Choices, SessionOperations } from "../../groups/sessions.js";
import type { Handlers } from "../../handler.js";
import { invalidRequest } from "../../refusals.js";
import type { Following } from "./following.js";
import type { Reading } from "./reading.js";
import { makeViews } from "./views.js";

export const writingHandlers = Effect.gen(function* () {
  const config = yield* HostConfig;
  const ends = yield* SessionEnds;
  const hooks = yield* InternalHooks;
  const runtimes = yield* AgentRuntimes;
  const sessions = yield* Sessions;
  const store = yield* SessionStore;
  const turns = yield* Turns;
  const views = yield* makeViews;
  const clock = yield* Effect.clock;
  const labelling = yield* Effect.makeSemaphore(1);

  const change = (sessionKey: string, next: (entry: SessionEntry) => SessionEntry) =>
    store
      .update(sessionKey, (entry) => entry && { entry: { ...next(entry), updatedAt: clock.unsafeCurrentTimeMillis() } })
      .pipe(Effect.flatMap((entry) => (entry ? Effect.succeed(entry) : sessionNotFound(sessionKey))));

  const editsFor = Effect.fnUntraced(function* ({ agentId, sessionKey }: Session, choices: Choices) {
    const label = choices.label?.trim();
    const others = label ? (yield* pageOf(store, { agentId, label }, 0)).entries : [];
    if (others.some((other) => other.sessionKey !== sessionKey)) {
      const message = `label already in use: ${label}`;
      return yield* new SessionError({ code: "session_conflict", message, fix: "Choose another label." });
    }
    const model = choices.model ? yield* runtimes.modelFor({ agentId, model: choices.model }) : undefined;
    return {
      ...(choices.label !== undefined && { label }),
      ...(choices.model !== undefined && { providerOverride: model?.provider, modelOverride: model?.id }),
      ...(choices.thinkingLevel !== undefined && { thinkingLevel: choices.thinkingLevel ?? undefined }),
    } satisfies Edits;
  });

  /** Makes the session if there is none. A choice that is refused makes nothing. */
  const choose = (session: Session, choices: Choices) => {
    const work = Effect.gen(function* () {
      const edits = yield* editsFor(session, choices);
      const entry = yield* sessions.ensure(session, edits);
      const isSettled = Object.entries(edits).every(([field, value]) => entry[field as keyof SessionEntry] === value);
      return isSettled ? entry : yield* change(session.sessionKey, (current) => edited(current, edits));
    });
    return choices.label ? labelling.withPermits(1)(work) : work;
  };

  const changed = (entry: SessionEntry) =>
    Effect.map(views.modelOf(entry), (model) => ({
      ok: true as const,
      key: entry.sessionKey,
      entry: shownEntry(entry),
      resolved: model ? { modelProvider: model.provider, model: model.id } : {},
    }));

  const handlers: Omit<Handlers<typeof SessionOperations>, keyof Reading | keyof Following> = {
    "sessions.create": Effect.fnUntraced(function* ({ key = `dashboard:${crypto.randomUUID()}`, agentId, ...choices }) {
      const entry = yield* choose(yield* views.named(key, agentId), choices);
      return { ...(yield* changed(entry)), sessionId: entry.sessionId, runStarted: false as const };
    }),
    "sessions.patch": Effect.fnUntraced(function* (patch) {
      const entry = yield* choose(yield* views.named(patch.key, patch.agentId), patch);
      const context = { sessionEntry: copyData(entry), patch: { ...patch }, cfg: config.current() };
      yield* hooks.send("session:patch", context, entry.sessionKey);
      return yield* changed(entry);
    }),
    "sessions.reset": Effect.fnUntraced(function* ({ key, agentId, reason = "reset" }) {
      const session = yield* views.named(key, agentId);
      const sessionEntry = yield* store.get(session.sessionKey);
      const { workspaceDir } = config.foldersOf(session.agentId);
      const source = { commandSource: "gateway:sessions.reset", workspaceDir, cfg: config.current() };
      // First, while listeners can still read the transcript.
      yield* hooks.send(
        `command:${reason}`,
        { sessionEntry, previousSessionEntry: sessionEntry, ...source },
        session.sessionKey,
      );
      return yield* changed((yield* ends.reset(session, reason)).entry);
    }),
    "sessions.delete": Effect.fnUntraced(function* ({ key: given, agentId }) {
      const key = storedKey(config.roster, given, agentId);
      if (key === storedKey(config.roster, "main")) {
        return yield* invalidRequest(`Cannot delete the main session (${key}).`, "Use sessions.reset to empty it.");
      }
      return { ok: true as const, key, deleted: (yield* ends.delete(key)) !== undefined, archived: [] };
    }),
    "sessions.compact": Effect.fnUntraced(function* ({ key: given, agentId }) {
      const session = yield* views.named(given, agentId);
      const { compactedCount, tokensBefore, tokensAfter } = yield* turns.compact(session);
      const compacted = compactedCount > 0;
      const outcome = compacted
        ? { result: { tokensBefore, tokensAfter } }
        : { reason: "There is nothing to compact." };
      return { ok: compacted, key: session.sessionKey, compacted, ...outcome };
    }),
    "sessions.pluginPatch": Effect.fnUntraced(function* ({ key: given, agentId, pluginId, namespace, value, unset }) {
      const extension = views
        .extensions()
        .find(({ owner, names }) => owner.id === pluginId.trim() && names.includes(namespace.trim()));
      if (!extension) {
        const message = `unknown plugin session extension: ${pluginId}/${namespace}`;
        return yield* invalidRequest(message, "See `chela plugins inspect <id> --runtime`.");
      }
      if ((unset === true) === (value !== undefined)) {
        return yield* invalidRequest("It takes either value or unset: true.", "Give one of them.");
      }
      const issue = unset ? undefined : boundedJsonIssue(value);
      if (issue) return yield* invalidRequest(`${formatIssues([issue], ["value"])}.`, "Store less.");
      const key = storedKey(config.roster, given, agentId);
      const state = value as JsonValue | undefined;
      yield* change(key, (entry) => withExtension(entry, extension, state, views.faultIn(extension)));
      return { ok: true as const, key, ...(!unset && { value }) };
    }),
  };
  return handlers;
});
