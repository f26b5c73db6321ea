import * as fc from "effect/FastCheck";
import { usable } from "../../../domain/context/assembly.js";
import {
  askEngine,
  commitsTurns,
  ENGINE_METHODS,
  type EngineMethod,
  engineShape,
  runtimeSettingsFor,
} from "../../../domain/context/engine.js";
import { anchorAt, sessionFileOf, sessionHeader, sessionLines } from "../../../domain/context/session-file.js";
import type { ContextEngine } from "../../../domain/contract/context-engine.js";
import type { Message } from "../../../domain/contract/messages.js";
import type { Untyped } from "../../../domain/contract/values.js";
import { copyData, formatIssues, sameData } from "../../../domain/data.js";
import { labelOf } from "../../../domain/registrations/judge.js";
import { registered } from "../../../domain/registrations/registry.js";
import type { Registration } from "../../../domain/registrations/row.js";
import { newEntry, type SessionEntry } from "../../../domain/sessions/entry.js";
import { boolean, number, object, type Shape } from "../../../domain/shape.js";
import { errorResult, paired } from "../../../domain/turns/context.js";
import { hostReply } from "../../../domain/turns/messages.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Environment } from "../../../services/ports/environment.js";
import { PromptFiles } from "../../../services/ports/prompt-files.js";
import { attempt, CALL_MS, lacksSurroundings, readThrown, tooLate } from "./calls.js";
import { forAll } from "./property.js";
import { type Breach, type Laws, notChecked, type Subject, type Trial } from "./trial.js";

const MAX_RUNS = 10;
const SHRINKS = 20;
const TOKEN_BUDGET = 32_000;

const TURNS = ["text", "tool call", "failed tool call", "image", "long text", "compact"] as const;

type Turn = (typeof TURNS)[number];

/** The host does without these answers, so a wrong one is only a warning. */
const TIDY_ANSWERS: Partial<Record<EngineMethod, Shape>> = {
  bootstrap: object({ bootstrapped: boolean }),
  ingest: object({ ingested: boolean }),
  ingestBatch: object({ ingestedCount: number }),
  assemble: object({ estimatedTokens: number }),
  compact: object({ compacted: boolean }),
};

const law = (rule: string, but: string, fix: string): Breach => ({
  code: "contract_context_law",
  message: `${rule}, but ${but}.`,
  fix,
});

/** Ends a history at its first error. */
class Broken {
  constructor(readonly breach: Breach) {}
}

const messagesOf = (turn: Turn, words: string, timestamp: number): Message[] => {
  const text = { type: "text", text: turn === "long text" ? `${words} é🙂 `.repeat(500) : words } as const;
  const image = { type: "image", mimeType: "image/gif", data: "R0lGODlhAQABAAAAACw=" } as const;
  const call = { type: "toolCall", id: `call_${timestamp}`, name: "look_up", arguments: {} } as const;
  const work: Message[] = [
    { ...hostReply("", timestamp), content: [call], stopReason: "toolUse" },
    { ...errorResult(call, "Nothing was found.", timestamp), isError: turn === "failed tool call" },
  ];
  const asked: Message = { role: "user", content: turn === "image" ? [text, image] : [text], timestamp };
  return [asked, ...(turn.endsWith("tool call") ? work : []), hostReply("Noted.", timestamp)];
};

/** One instance of an engine, called as a host would call it. */
class Sitting {
  readonly notes: Breach[] = [];
  engine: ContextEngine | undefined;
  private readonly refused = new Set<string>();

  constructor(
    private readonly trial: Trial,
    readonly subject: Subject,
    private readonly provided: Registration<"registerContextEngine">,
  ) {}

  async open(): Promise<ContextEngine> {
    const config = this.subject.service(HostConfig);
    const context = { config: config.current(), ...config.foldersOf(config.roster.defaultId) };
    this.engine = await this.call("The factory", () => this.provided.args[1](context), engineShape);
    return this.engine as ContextEngine;
  }

  async ask(name: EngineMethod, params: object): Promise<Untyped> {
    const { engine, refused } = this;
    if (!engine?.[name]) return undefined;
    const all = { ...copyData(params), runtimeSettings: runtimeSettingsFor(this.provided.args[0], {}) };
    const answer = await this.call(name, () => askEngine(engine, refused, name, all), ENGINE_METHODS[name].answer);
    const issue = TIDY_ANSWERS[name]?.(answer);
    if (issue)
      this.warn(`${name} should give a valid result`, formatIssues([issue], ["result"]), "Correct the answer.");
    return answer;
  }

  async call(what: string, body: () => unknown, shape?: Shape): Promise<Untyped> {
    const { trial } = this;
    const { owner } = this.provided;
    const limitMs = trial.options.timeoutMs ?? CALL_MS;
    const ending = await attempt(trial, limitMs, () => owner.launch(body));
    if (ending.is === "late") throw new Broken(tooLate(what, limitMs, ending.excuse));
    if (ending.is === "threw") {
      const { message, location } = readThrown(trial, owner, ending.thrown);
      const fix = "Handle the fault inside the engine: one throw sets it aside until a reload.";
      throw new Broken(
        lacksSurroundings(trial, ending.thrown)
          ? notChecked(`${what} threw: ${message}`, "Supply what it lacks.")
          : { ...law(`${what} must not throw`, `it threw: ${message}`, fix), code: "contract_crashed", location },
      );
    }
    const issue = shape?.(ending.value);
    if (!issue) return ending.value;
    throw new Broken(law(`${what} must give a valid result`, formatIssues([issue], ["result"]), "Correct the answer."));
  }

  warn(...words: Parameters<typeof law>): void {
    this.notes.push({ ...law(...words), level: "warn" });
  }
}

/** A session of the engine's, with the file that a host would keep for it. */
const openSession = async (sitting: Sitting, engine: ContextEngine) => {
  const { subject } = sitting;
  const { resolvePath, stateDir } = subject.service(Environment);
  const agentId = subject.service(HostConfig).roster.defaultId;
  const sessionId = crypto.randomUUID();
  const entry: SessionEntry = newEntry({ agentId, sessionKey: `agent:${agentId}:${sessionId}` }, sessionId, 0);
  const sessionFile = resolvePath(stateDir, sessionFileOf(entry));
  const ids = { sessionId, sessionKey: entry.sessionKey, sessionFile, tokenBudget: TOKEN_BUDGET };
  const transcript: Message[] = [];
  const save = () => {
    const text = sessionHeader(entry, stateDir) + sessionLines(entry, 0, transcript);
    return subject.rig.settle(subject.service(PromptFiles).extend(sessionFile, 0, text));
  };

  const assemble = async (turn: ReadonlyArray<Message>, prompt: string): Promise<ReadonlyArray<Message>> => {
    const given = commitsTurns(engine) ? transcript : [...transcript, ...turn];
    const { messages } = await sitting.ask("assemble", { ...ids, messages: given, prompt, availableTools: new Set() });
    const kept = usable(messages);
    const fix = "Give whole messages, each with a role and content.";
    if (kept.length < messages.length) throw new Broken(law("assemble must give messages", "one is malformed", fix));
    if (!sameData(paired(kept), kept)) {
      const rule = "assemble must keep each tool call with its result";
      throw new Broken(law(rule, "it parts them", "Cut only in front of a user's or an assistant's message."));
    }
    return kept;
  };

  const handOver = async (messages: ReadonlyArray<Message>): Promise<void> => {
    const start = transcript.push(...messages) - messages.length;
    await save();
    if (commitsTurns(engine)) {
      const admission = { ...anchorAt(entry, start, stateDir), logicalTurnId: `turn-${start}`, role: "user" };
      const terminal = anchorAt(entry, transcript.length - 1, stateDir);
      const commit = () =>
        sitting.ask("commitTurn", { ...ids, messages, admission, terminal, advancementKey: admission.entryId });
      const statuses = `${(await commit()).status}, then ${(await commit()).status}`;
      if (statuses !== "committed, then duplicate") {
        const rule = "commitTurn must commit a turn once";
        throw new Broken(law(rule, `it says ${statuses}`, "Store the advancementKey with the turn."));
      }
    } else if (engine.afterTurn)
      await sitting.ask("afterTurn", { ...ids, messages: transcript, prePromptMessageCount: start });
    else if (engine.ingestBatch) await sitting.ask("ingestBatch", { ...ids, messages });
    else for (const message of messages) await sitting.ask("ingest", { ...ids, message });
    await sitting.ask("maintain", ids);
  };

  await save();
  await sitting.ask("bootstrap", ids);
  return {
    assemble,
    take: async (turn: Turn, words: string): Promise<void> => {
      if (turn === "compact") return sitting.ask("compact", { ...ids, force: true });
      const messages = messagesOf(turn, words, transcript.length + 1);
      for (const [index, { role }] of messages.entries())
        if (role === "assistant") await assemble(messages.slice(0, index), words);
      await handOver(messages);
    },
  };
};

const live = async (sitting: Sitting, history: ReadonlyArray<Turn>): Promise<void> => {
  const engine = await sitting.open();
  const mark = crypto.randomUUID();
  const session = await openSession(sitting, engine);
  for (const turn of history) await session.take(turn, `My booking has the number ${mark}.`);
  const other = await openSession(sitting, engine);
  const seen = await other.assemble(messagesOf("text", "Hello.", 1).slice(0, 1), "Hello.");
  // An engine may recall across sessions on purpose.
  if (JSON.stringify(seen).includes(mark)) {
    sitting.warn("Sessions should be kept apart", "a new one got another's message", "Key what it keeps by sessionId.");
  }
};

export const contextLaws: Laws = async (trial) =>
  trial.withHost(async (subject) => {
    for (const provided of registered(subject.registry(), "registerContextEngine"))
      await forAll<ReadonlyArray<Turn>>(trial, {
        about: labelOf(provided.method, provided.names),
        inputs: fc.array(fc.constantFrom(...TURNS), { maxLength: TURNS.length }),
        examples: [[...TURNS, "text"]],
        runs: Math.min(trial.runs, MAX_RUNS),
        shrinks: SHRINKS,
        show: (history) => history.join(", ") || "no turn",
        test: async (history) => {
          const sitting = new Sitting(trial, subject, provided);
          const steps = [
            () => live(sitting, history),
            () => sitting.call("dispose", () => sitting.engine?.dispose?.()),
          ];
          for (const step of steps)
            await step().catch((thrown) =>
              thrown instanceof Broken ? sitting.notes.push(thrown.breach) : Promise.reject(thrown),
            );
          return sitting.notes;
        },
      });
  });
