import * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import type { Topic } from "../../domain/replicas/topic.js";
import { cleanupsFor, harnessResets } from "../../domain/sessions/cleanups.js";
import { newEntry, type SessionEntry } from "../../domain/sessions/entry.js";
import { injectionsOf } from "../../domain/sessions/injection.js";
import { storedKey } from "../../domain/sessions/keys.js";
import type { Claim } from "../../domain/storage/records.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Replicas } from "../../services/host/replicas.js";
import { Reporter } from "../../services/host/reporter.js";
import { McpConnections } from "../../services/mcp/mcp-connections.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { endStep } from "../bridge/life-step.js";

export type EndingNeeds = HookDecisions | HostConfig | McpConnections | Plugins | Replicas | Reporter | SessionStore;

/** The key of a session that was reset or deleted. Each replica that ran a turn of it may have MCP connections for it. */
export const SESSION_ENDED: Topic<string> = "sessions.ended";

export const idsOf = ({ agentId, sessionKey, sessionId }: SessionEntry) => ({ agentId, sessionKey, sessionId });

export const endOf = (entry: SessionEntry, reason: string, now: number) => {
  const { sessionId, sessionKey, messageCount, createdAt } = entry;
  return { sessionId, sessionKey, messageCount, durationMs: now - createdAt, reason };
};

/** What the user chose outlives a reset. */
const LASTING = [
  ...(["label", "providerOverride", "modelOverride", "thinkingLevel", "spawnedBy", "pluginOwnerId"] as const),
  ...(["chatType", "displayName", "deliveryContext"] as const),
];

const choicesIn = (entry: SessionEntry) =>
  Object.fromEntries(LASTING.filter((field) => entry[field]).map((field) => [field, entry[field]]));

/** The steps of a session's end, for whoever holds it. Once begun, they all happen. */
export const makeEnding = Effect.gen(function* () {
  const config = yield* HostConfig;
  const hooks = yield* HookDecisions;
  const mcp = yield* McpConnections;
  const plugins = yield* Plugins;
  const replicas = yield* Replicas;
  const reporter = yield* Reporter;
  const store = yield* SessionStore;
  const clock = yield* Effect.clock;

  /** Side by side, so that slow ones cost 5 s in all. */
  const cleanUp = Effect.fnUntraced(function* (entry: SessionEntry, why: string) {
    const { agentHarnessId: id, sessionKey } = entry;
    // After a restart, the harness that has a thread for it may still be waiting to be loaded.
    if (id) yield* Effect.ignore(plugins.ensure({ for: "provider", method: "registerAgentHarness", id }));
    const { registry } = plugins.current();
    const reason = why === "deleted" ? "delete" : "reset";
    yield* Effect.forEach(
      [
        ...cleanupsFor(registry, { reason, sessionKey }, (key) => storedKey(config.roster, key) === sessionKey),
        ...harnessResets(registry, { ...idsOf(entry), reason: why }),
      ],
      ({ owner, label, run }) => endStep(reporter, owner, label, run),
      { concurrency: "unbounded", discard: true },
    );
  });

  /** Gives the entry that `next` has taken the place of. If `next` gives that same entry, nothing happens. */
  const replace = Effect.fnUntraced(function* (
    sessionKey: string,
    next: (old: SessionEntry | undefined) => SessionEntry | undefined,
    claim: Claim,
  ) {
    let previous: SessionEntry | undefined;
    let isKept = false;
    const entry = yield* store.update(
      sessionKey,
      (found) => {
        previous = found;
        const entry = next(found);
        isKept = found !== undefined && entry === found;
        if (isKept) return undefined;
        return (found ?? entry) && { entry, also: found ? [{ op: "clear", space: injectionsOf(found) }] : [] };
      },
      claim,
    );
    if (isKept) return { entry, previous: undefined };
    replicas.tell(SESSION_ENDED, sessionKey);
    yield* mcp.endSession(sessionKey);
    return { entry, previous };
  });

  const announceReset = Effect.fnUntraced(function* (sessionKey: string, reason: string) {
    const entry = hooks.has("before_reset") ? yield* store.get(sessionKey) : undefined;
    if (!entry) return;
    const { workspaceDir } = config.foldersOf(entry.agentId);
    const messages = [...(yield* store.messages(entry))];
    hooks.notify("before_reset", { messages, reason }, { ...idsOf(entry), workspaceDir });
  });

  const renew = Effect.fnUntraced(function* (session: Session, reason: string, claim: Claim) {
    const { sessionKey } = session;
    yield* announceReset(sessionKey, reason);
    const fresh = newEntry(session, crypto.randomUUID(), clock.unsafeCurrentTimeMillis());
    const { sessionId } = fresh;
    const { entry = fresh, previous } = yield* replace(
      sessionKey,
      (old) => ({ ...fresh, ...(old && choicesIn(old)) }),
      claim,
    );
    if (previous) {
      const end = { ...endOf(previous, reason, fresh.createdAt), nextSessionId: sessionId };
      hooks.notify("session_end", end, idsOf(previous));
      // Before `session_start`, so that a clean-up does not take away what a plugin sets up for the new session.
      yield* cleanUp(previous, reason);
    }
    const start = { sessionId, sessionKey, ...(previous && { resumedFrom: previous.sessionId }) };
    hooks.notify("session_start", start, idsOf(entry));
    return { entry, previous };
  }, Effect.uninterruptible);

  const remove = Effect.fnUntraced(function* (
    sessionKey: string,
    claim: Claim,
    onlyIf: (entry: SessionEntry) => boolean = () => true,
  ) {
    const { previous } = yield* replace(sessionKey, (old) => (old && !onlyIf(old) ? old : undefined), claim);
    if (!previous) return undefined;
    hooks.notify("session_end", endOf(previous, "deleted", clock.unsafeCurrentTimeMillis()), idsOf(previous));
    yield* cleanUp(previous, "deleted");
    return previous;
  }, Effect.uninterruptible);

  return { renew, remove };
});
