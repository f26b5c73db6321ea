/** Runs the checks in a process of their own, and makes a finding of whatever the plugin does to that process. */
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { allowForGaps } from "../../domain/checks/blame.js";
import type { Finding } from "../../domain/checks/finding.js";
import type { CheckReport, Step } from "../../domain/checks/report.js";
import { fromJson, isRecord } from "../../domain/data.js";
import type { Location, Problem } from "../../domain/diagnostics/diagnostic.js";
import { startGroup } from "../mcp/client/process-group.js";
import { type CheckOptions, type Entry, FIRST_STEP, type Job, MAX_MEMORY_MIB, type Staged } from "./job.js";
import { programAt, type Scratch } from "./scratch.js";

const POLL_MS = 25;
const MAX_OUTPUT_MIB = 8;
/** How much of the end of the output is kept, and how much of that a finding quotes. */
const KEPT_CHARS = 64 * 1024;
const QUOTED_CHARS = 400;
/** A slow step has this many times the time. */
const SLOW = 10;
/** The first step includes the start of Node, and runs none of the plugin's code. */
const START_MS = 60_000;

export interface Watch {
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  /** Takes secrets out of a text. */
  readonly mask: (text: string) => string;
}

/** Each call gives the entries that have been added to the file since the last. */
const follow = (file: number): (() => ReadonlyArray<Entry>) => {
  const [buffer, decoder] = [Buffer.alloc(64 * 1024), new StringDecoder()];
  let rest = "";
  return () => {
    for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer)) {
      rest += decoder.write(buffer.subarray(0, size));
    }
    const lines = rest.split("\n");
    rest = lines.pop() ?? "";
    return lines.map(fromJson).filter(isRecord) as Entry[];
  };
};

/** How far the checks have come. */
class Run {
  readonly findings: Finding[] = [];
  step = FIRST_STEP;
  /** The bytes of output in this step. */
  printed = 0;
  done = false;
  outOfMemory = false;
  /** Set if `process.exit` was called. */
  exit: { readonly location: Location | undefined } | undefined;
  private plan: ReadonlyArray<Step> = [{ name: FIRST_STEP }];
  private readonly begun = new Set([FIRST_STEP]);
  /** Set if the plugin did not load. */
  whyNot: string | undefined;
  private limitMs = START_MS;
  private beganAt = performance.now();
  private heardAt = this.beganAt;

  constructor(private readonly timeoutMs: number) {}

  hear(entry: Entry): void {
    this.heardAt = performance.now();
    if ("plan" in entry) this.plan = entry.plan;
    else if ("finding" in entry) this.findings.push({ check: this.step, ...entry.finding });
    else if ("skipRest" in entry) this.whyNot = entry.skipRest;
    else if ("exitAt" in entry) this.exit = { location: entry.exitAt ?? undefined };
    else if ("outOfMemory" in entry) this.outOfMemory = true;
    else if ("done" in entry) this.done = true;
    else if ("begin" in entry) {
      this.step = entry.begin;
      this.begun.add(entry.begin);
      this.limitMs = this.timeoutMs * (entry.slow ? SLOW : 1);
      this.beganAt = this.heardAt;
      this.printed = 0;
    }
  }

  /** Even in a slow step, the event loop must turn within the usual time. */
  overdue(): Problem | undefined {
    const now = performance.now();
    const isBlocked = this.step !== FIRST_STEP && now - this.heardAt > this.timeoutMs;
    if (!isBlocked && now - this.beganAt <= this.limitMs) return undefined;
    const seconds = (isBlocked ? this.timeoutMs : this.limitMs) / 1000;
    return {
      code: "check_timeout",
      message: `It hung in the step "${this.step}", and was stopped after ${seconds} s.`,
      fix: "Look for an endless loop, or a promise that never settles. If it is only slow, raise --timeout.",
    };
  }

  steps(): ReadonlyArray<Step> {
    const skipped = this.whyNot ?? `the check ended in "${this.step}"`;
    return this.plan.map((step) => (step.skipped || this.begun.has(step.name) ? step : { ...step, skipped }));
  }
}

const flooded = (step: string, what: string): Problem => ({
  code: "check_flood",
  message: `It ${what} in the step "${step}", and was stopped.`,
  fix: "Mend what prints or grows without end.",
});

const died = ({ step, exit }: Run, how: string, lastWords: string): Problem => ({
  code: "plugin_crashed",
  message: `It ${exit ? "called process.exit()" : "ended the process"} in the step "${step}" (${how}).${lastWords && ` Its last output: ${lastWords}`}`,
  fix: "A plugin shares its host's process, and must never end it. Throw an error instead.",
  location: exit?.location,
});

export const supervise = async (
  task: CheckOptions & Staged,
  { dir, home, env }: Scratch,
  { timeoutMs, signal, mask }: Watch,
): Promise<Omit<CheckReport, "subject">> => {
  const job: Job = { ...task, scratch: dir, journal: join(dir, "journal") };
  const journal = openSync(job.journal, "a+");
  const news = follow(journal);
  const run = new Run(timeoutMs);
  const { child, closed, stop } = startGroup(process.execPath, [programAt("testing/check/child.js")], {
    cwd: home,
    env,
  });
  let output = "";
  let failure: Error | undefined;
  child.on("error", (error) => (failure = error));
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      run.printed += Buffer.byteLength(text);
      output = (output + text).slice(-KEPT_CHARS);
    });
  }
  child.stdin.on("error", () => {}).end(JSON.stringify(job));

  const watch = async (): Promise<Problem | undefined> => {
    for (;;) {
      await sleep(POLL_MS, undefined, { signal });
      if (failure) throw failure;
      const ending = child.signalCode ?? child.exitCode;
      // Its last words may still be in the pipes, which one of its children may hold open.
      if (ending !== null) await Promise.race([closed, sleep(10 * POLL_MS)]);
      if (run.printed > MAX_OUTPUT_MIB * 2 ** 20) return flooded(run.step, `printed over ${MAX_OUTPUT_MIB} MiB`);
      for (const entry of news()) run.hear(entry);
      if (run.done) return undefined;
      if (run.outOfMemory) return flooded(run.step, `took over ${MAX_MEMORY_MIB} MiB of memory`);
      if (ending !== null) {
        const how = typeof ending === "number" ? `status ${ending}` : ending;
        return died(run, how, mask(output).trim().slice(-QUOTED_CHARS));
      }
      const overdue = run.overdue();
      if (overdue) return overdue;
    }
  };

  try {
    const fault = await watch();
    const last = fault ? [{ check: run.step, level: "error" as const, ...fault }] : [];
    return {
      steps: run.steps(),
      findings: [...allowForGaps(run.findings), ...last],
      unloaded: run.whyNot !== undefined,
    };
  } finally {
    child.kill("SIGKILL");
    await stop();
    closeSync(journal);
  }
};
