import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { isPlainArgument, NO_SESSION, sessionOf } from "../../../domain/agent-runtimes/cli-command.js";
import { CliConfig, mergedConfig } from "../../../domain/agent-runtimes/cli-config.js";
import { isBridged } from "../../../domain/agent-runtimes/cli-mcp.js";
import { withHistory } from "../../../domain/agent-runtimes/history.js";
import { backendSettings, contextBudgetOf } from "../../../domain/agent-runtimes/policy.js";
import { enforcementOf, forbiddenNatives } from "../../../domain/agent-runtimes/restriction.js";
import type { CliBackendConfig } from "../../../domain/contract/agent-runtimes.js";
import { copyData, formatIssues, isText, textAt } from "../../../domain/data.js";
import { decode } from "../../../domain/decode.js";
import { refOf } from "../../../domain/models/choice.js";
import type { ModelRef } from "../../../domain/models/model.js";
import type { Registration } from "../../../domain/registrations/row.js";
import type { SessionEntry } from "../../../domain/sessions/entry.js";
import type { RuntimeStep } from "../../../services/turns/agent-runtimes.js";
import type { Parts } from "../parts.js";
import { COMPACTION_MS, lacks, NOT_COMPACTED, type Runtime, type Said, type Task, unchecked } from "../runtime.js";
import { execute, type Job } from "./execute.js";
import { ask, type Backend, failure } from "./plugin.js";

const SESSION_GONE =
  /(session|conversation|thread).{0,80}(not found|expired|not exist|invalid)|no (such )?(session|conversation)/i;

const storedIn = ({ cliSessionIds }: SessionEntry, { id }: Backend): string | undefined => textAt(cliSessionIds, id);

/** A backend that can turn its own tools off must, if the config forbids one of their kind. */
const isHeldByConfig = ({ config, reporter }: Parts, { agentId, label, plugin }: Backend): boolean => {
  const forbidden = forbiddenNatives(config.settings, agentId);
  if (forbidden.length === 0) return false;
  if (enforcementOf(plugin, false)) return true;
  reporter.report(unchecked(label, agentId, forbidden));
  return false;
};

const carryOut = (parts: Parts, backend: Backend, task: Task): RuntimeStep<Said> => {
  const { config, plugin } = backend;
  const { entry, history, request, run, tools } = task;
  const hasSummary = entry.compaction !== undefined;
  const seeds = hasSummary || task.needsHistory || config.reseedFromRawTranscriptWhenUncompacted === true;

  const isRestricted = run.isRestricted() || isHeldByConfig(parts, backend);

  const once = Effect.fnUntraced(function* (stored: string | undefined) {
    const session = sessionOf(config, stored, crypto.randomUUID());
    const {
      text,
      usage,
      sessionId = session.id,
    } = yield* execute(parts, backend, {
      ...request,
      mode: "agent",
      session,
      prompt: session.isNew && seeds ? withHistory(task.prompt, history, hasSummary) : task.prompt,
      systemPrompt: task.systemPrompt,
      allowed: isRestricted ? tools.map(({ name }) => name) : undefined,
      offer: plugin.bundleMcp
        ? { tools, call: (name, args, signal) => task.callTool({ name, args }, signal) }
        : undefined,
      onDelta: task.onDelta,
      // The host tells of its own tools' calls.
      onEvent: (stream, data) => (isBridged(data.name) ? undefined : task.onEvent(stream, data)),
    });
    if (text === "" && !task.hasActed()) return yield* failure(backend, "cli_backend_failed", "gave no answer");
    const { [backend.id]: _old, ...others } = entry.cliSessionIds ?? {};
    const isKept = sessionId && config.sessionMode !== "none";
    return { text, usage, patch: { cliSessionIds: isKept ? { ...others, [backend.id]: sessionId } : others } };
  });

  const stored = storedIn(entry, backend);
  if (sessionOf(config, stored, "").isNew) return once(undefined);
  // The program may have lost its session. The stored id stays until a new one has answered.
  return Effect.catchIf(
    once(stored),
    ({ code, message }) =>
      code === "cli_backend_failed" &&
      !task.hasActed() &&
      (config.freshSessionRecovery !== "invalidated-only" || SESSION_GONE.test(message)),
    ({ code, message, fix }) => {
      parts.reporter.incident({ level: "warn", code, message: `${message} Trying a new session of it.`, fix });
      return once(undefined);
    },
  );
};

const compact = Effect.fnUntraced(function* (parts: Parts, backend: Backend, entry: SessionEntry, wishes?: string) {
  const { ownsNativeCompaction, manualCompaction: manual } = backend.plugin;
  if (!ownsNativeCompaction) return yield* lacks(backend.label, "compact its session", "Begin a new one with /new.");
  const session = sessionOf(backend.config, storedIn(entry, backend), "");
  if (!manual || session.isNew) return NOT_COMPACTED;
  const prompt = String(yield* ask(parts, backend, "buildPrompt", () => manual.buildPrompt(wishes)));
  const job: Job = { mode: "agent", session, prompt, timeoutMs: COMPACTION_MS };
  const { raw } = yield* execute(parts, { ...backend, config: { ...backend.config, input: manual.input } }, job);
  const verdict = yield* ask(parts, backend, "validateOutput", () => manual.validateOutput(raw));
  if (!verdict?.ok) return yield* failure(backend, "cli_backend_failed", `did not compact: ${verdict?.reason}`);
  return { ...NOT_COMPACTED, compactedCount: entry.messageCount, tokensBefore: entry.totalTokens ?? 0 };
});

interface Found {
  readonly id: string;
  readonly agentId: string;
  readonly ref: ModelRef;
  /** Nothing for a backend that the config alone defines. */
  readonly registration: Registration<"registerCliBackend"> | undefined;
}

/** Settles a backend's config: the user's over the plugin's, and then as the plugin normalises it. */
export const openBackend = Effect.fnUntraced(function* (parts: Parts, { registration, ...found }: Found) {
  const { id, agentId, ref } = found;
  const { settings } = parts.config;
  const draft: Backend = {
    ...found,
    label: `the CLI backend ${id}`,
    owner: registration?.owner,
    plugin: registration?.args[0] ?? {},
    config: {},
    contextTokenBudget: contextBudgetOf(settings, ref),
    redact: parts.reporter.redact,
  };
  const { plugin, label } = draft;
  const merged = copyData(mergedConfig(plugin.config, backendSettings(settings, id))) as CliBackendConfig;
  const context = { config: parts.config.current(), backendId: id, agentId };
  const normalised = yield* ask(parts, draft, "normalizeConfig", () => plugin.normalizeConfig?.(merged, context));
  const read = decode(CliConfig, normalised ?? merged);
  const invalid = (why: string) => failure(draft, "cli_backend_invalid", `cannot be used: ${why}`);
  if (Either.isLeft(read)) return yield* invalid(formatIssues(read.left));
  if (!isText(read.right.command)) return yield* invalid("it has no command");
  if (!isPlainArgument(ref.id)) return yield* invalid(`the name of the model ${refOf(ref)} could be taken for a flag`);
  const backend = { ...draft, config: read.right };

  return {
    label,
    model: { ...ref, api: "cli", contextWindow: backend.contextTokenBudget },
    surface: "cli_backend",
    takesTools: plugin.bundleMcp === true,
    carryOut: (task) => carryOut(parts, backend, task),
    askAside: ({ entry, history, prompt, request, systemPrompt }) => {
      // The task is in the prompt, since not every program takes a system prompt.
      const asked = withHistory(`${systemPrompt}\n\n${prompt}`, history, entry.compaction !== undefined);
      const job: Job = { ...request, mode: "side-question", session: NO_SESSION, prompt: asked, allowed: [] };
      return Effect.map(execute(parts, backend, job), ({ text }) => text);
    },
    compact: (entry, wishes) => compact(parts, backend, entry, wishes),
  } satisfies Runtime;
});
