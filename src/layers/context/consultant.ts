import * as Effect from "effect/Effect";
import type { Session } from "../../domain/config/agents.js";
import { usable, withTurn } from "../../domain/context/assembly.js";
import {
  commitsTurns,
  type EngineHost,
  OWN_LOOP,
  outsideHost,
  runtimeSettingsFor,
  unmetRequirement,
} from "../../domain/context/engine.js";
import { anchorAt } from "../../domain/context/session-file.js";
import type { ContextEngineOperation, SubagentEndReason } from "../../domain/contract/context-engine.js";
import { copyData, isText } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { citationsModeIn } from "../../domain/memory/section.js";
import { CHARS_PER_TOKEN, tokensOf } from "../../domain/turns/compaction.js";
import { TurnError } from "../../domain/turns/turn.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import type { Consultation, Occasion } from "../../services/memory/context-engines.js";
import { Environment } from "../../services/ports/environment.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { type Engine, makeEnginePool, type PoolNeeds } from "./engine-pool.js";
import { makeSessionFiles, type SessionFileNeeds } from "./session-files.js";

export type ConsultantNeeds = Activity | PoolNeeds | SessionFileNeeds;

const MAX_KNOWN_SESSIONS = 10_000;

const mustSuit = ({ instance }: Engine, operation: ContextEngineOperation, host: EngineHost) => {
  const unmet = unmetRequirement(instance.info, operation, host);
  return unmet ? Effect.fail(new TurnError(unmet)) : Effect.void;
};

/** Says which of an engine's methods is called when, and with what. */
export const makeConsultant = Effect.gen(function* () {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const { stateDir } = yield* Environment;
  const reporter = yield* Reporter;
  const store = yield* SessionStore;
  const engineFor = yield* makeEnginePool;
  const fileOf = yield* makeSessionFiles;

  const consult = (id: string, { entry, context }: Occasion): Consultation => {
    const atStart = entry();
    const { agentId, sessionId, sessionKey, messageCount: start } = atStart;
    const origin = { runId: context.runId, sessionKey };
    const isHeartbeat = context.trigger === "heartbeat";

    const common = ({ owner }: Engine, more?: object) => {
      const { workspaceDir, modelProviderId: provider, modelId: model, contextTokenBudget: tokenBudget } = context;
      const sessionTarget = { agentId, sessionId, sessionKey };
      const facts = { ...sessionTarget, sessionTarget, workspaceDir, provider, model, tokenBudget };
      const runtimeContext = { ...facts, currentTokenCount: entry().totalTokens, llm: owner.runtime?.llm, ...more };
      return { sessionId, sessionKey, runtimeSettings: runtimeSettingsFor(id, context), runtimeContext };
    };

    const withFile = (engine: Engine, sessionFile: string, more?: object) => ({
      ...common(engine, more),
      sessionTarget: { agentId, sessionId, sessionKey },
      sessionFile,
    });

    /** The engine, once it knows the session as that was before this occasion. */
    const introduced = Effect.gen(function* () {
      const engine = yield* engineFor(id, agentId);
      if (!engine || engine.knows.has(sessionId)) return engine;
      const params = withFile(engine, yield* fileOf(atStart));
      yield* engine.call("bootstrap", params, origin);
      if (engine.knows.size >= MAX_KNOWN_SESSIONS) engine.knows.clear();
      engine.knows.add(sessionId);
      if (engine.instance.bootstrap) yield* engine.call("maintain", params, origin);
      return engine;
    });

    const assemble: Consultation["assemble"] = Effect.fnUntraced(function* ({ messages, turn, prompt, toolNames }) {
      const engine = yield* introduced;
      if (!engine) return undefined;
      const isFenced = commitsTurns(engine.instance);
      const given = isFenced ? messages.slice(0, messages.length - turn.length) : messages;
      const params = {
        ...common(engine),
        messages: copyData([...given]),
        tokenBudget: Math.max(1, (context.contextTokenBudget ?? 0) - (isFenced ? tokensOf(turn) : 0)),
        availableTools: new Set(toolNames),
        citationsMode: citationsModeIn(config.current()),
        model: context.modelId,
        prompt,
      };
      const result = yield* engine.call("assemble", params, origin);
      if (!result) return undefined;
      const kept = usable(copyData(result.messages));
      const whole = isFenced ? [...kept, ...turn] : withTurn(kept, given, turn);
      const addition = [result.systemPromptAddition].find(isText);
      const counted = tokensOf(whole) + (addition?.length ?? 0) / CHARS_PER_TOKEN;
      const size = Math.max(counted, Number(result.estimatedTokens) || 0);
      const hidesSize = result.promptAuthority === "preassembly_may_overflow";
      const tokens = hidesSize ? Math.max(size, tokensOf(messages)) : engine.instance.info.ownsCompaction ? 0 : size;
      return { messages: whole, addition, tokens };
    });

    const compact: Consultation["compact"] = Effect.fnUntraced(function* (asked) {
      const engine = yield* introduced;
      if (!engine) return undefined;
      const params = withFile(engine, yield* fileOf(entry()));
      const job = { ...params, ...asked, agentId, tokenBudget: context.contextTokenBudget, force: true };
      const result = yield* engine.call("compact", job, origin);
      if (result?.compacted) yield* engine.call("maintain", params, origin);
      return result;
    });

    /** An engine hears of a turn in one way only, the first of these that it has, so that it takes nothing in twice. */
    const handOver = Effect.fnUntraced(function* (engine: Engine, sessionFile: string) {
      const now = entry();
      const { instance } = engine;
      const isFenced = commitsTurns(instance);
      const from = instance.afterTurn && !isFenced ? Math.min(start, now.compaction?.keptFrom ?? 0) : start;
      // From the store, so that what a plugin has kept out of the transcript is kept from the engine too.
      const messages = copyData([...(yield* store.messages(now, from))]);
      const turn = { sessionId, sessionKey, isHeartbeat };
      if (isFenced) {
        const { sessionFile: _file, ...params } = withFile(engine, sessionFile);
        const admission = { ...anchorAt(now, start, stateDir), logicalTurnId: context.runId, role: "user" };
        const range = { admission, terminal: anchorAt(now, now.messageCount - 1, stateDir), messages };
        yield* engine.call("commitTurn", { ...params, ...turn, ...range, advancementKey: admission.entryId }, origin);
      } else if (instance.afterTurn) {
        const autoCompactionSummary =
          now.compaction?.count === atStart.compaction?.count ? undefined : now.compaction?.summary;
        const sizes = { prePromptMessageCount: start - from, tokenBudget: context.contextTokenBudget };
        const params = { ...withFile(engine, sessionFile), ...turn, ...sizes, messages, autoCompactionSummary };
        yield* engine.call("afterTurn", params, origin);
      } else if (instance.ingestBatch) yield* engine.call("ingestBatch", { ...turn, messages }, origin);
      else for (const message of messages) yield* engine.call("ingest", { ...turn, message }, origin);
    });

    const endTurn = Effect.fnUntraced(function* (endedWell: boolean) {
      const engine = entry().messageCount > start ? yield* introduced : undefined;
      if (!engine || (commitsTurns(engine.instance) && !endedWell)) return;
      const sessionFile = yield* fileOf(entry());
      yield* handOver(engine, sessionFile);
      if (!endedWell) return;
      const isDeferred = engine.instance.info.turnMaintenanceMode === "background";
      const params = withFile(engine, sessionFile, isDeferred ? { allowDeferredCompactionExecution: true } : {});
      const maintain = engine.call("maintain", params, origin);
      if (isDeferred) activity.background(maintain);
      else yield* maintain;
    });

    return {
      begin: Effect.fnUntraced(function* (operation, runtime) {
        const engine = yield* engineFor(id, agentId);
        if (engine) yield* mustSuit(engine, operation, runtime ? outsideHost(runtime) : OWN_LOOP);
      }),
      ownsCompaction: Effect.map(engineFor(id, agentId), (engine) => engine?.instance.info.ownsCompaction === true),
      assemble,
      compact,
      endTurn: (endedWell) =>
        Effect.catchAll(endTurn(endedWell), (problem) =>
          Effect.sync(() => reporter.incident({ ...problemOf(problem), level: "error" })),
        ),
    };
  };

  const prepareSpawn = Effect.fnUntraced(function* (id: string, parentSessionKey: string, child: Session) {
    const engine = yield* engineFor(id, child.agentId);
    if (!engine) return Effect.void;
    yield* mustSuit(engine, "subagent-spawn", OWN_LOOP);
    const idOf = (key: string) =>
      Effect.match(store.get(key), { onSuccess: (it) => it?.sessionId, onFailure: () => {} });
    const prepared = yield* engine.call("prepareSubagentSpawn", {
      parentSessionKey,
      childSessionKey: child.sessionKey,
      contextMode: "isolated",
      parentSessionId: yield* idOf(parentSessionKey),
      childSessionId: yield* idOf(child.sessionKey),
    });
    return engine.run("rollback", () => prepared?.rollback?.());
  });

  const subagentEnded = Effect.fnUntraced(function* (id: string, child: Session, reason: SubagentEndReason) {
    const engine = yield* engineFor(id, child.agentId);
    if (engine) yield* engine.call("onSubagentEnded", { childSessionKey: child.sessionKey, reason });
  });

  return { consult, prepareSpawn, subagentEnded };
});
