import { setTimeout as sleep } from "node:timers/promises";
import type { CronJob, CronRun } from "../../../../domain/cron/job.js";
import type { Schedule } from "../../../../domain/cron/schedule.js";
import type { RunReceipt } from "../../../../services/cron/cron.js";
import type { Page } from "../../../rpc/groups/cron.js";
import { callGateway } from "../../client/call.js";
import type { ClientFlags } from "../../client/options.js";
import { CliError, misuse } from "../../command-line.js";
import type { Invocation } from "../../invocation.js";
import { clip, table } from "../../terminal.js";
import { countOf, durationOf, fieldsOf, type JobFlags, withArguments } from "./flags.js";

type Text = "id" | "runId" | "status" | "deliveryStatus" | "query" | "sort" | "limit" | "offset";
type Flags = ClientFlags &
  JobFlags &
  Partial<Record<Text | "waitTimeout" | "pollInterval", string> & Record<"all" | "due" | "wait", boolean>>;

const timeText = (ms: number | undefined): string =>
  ms === undefined ? "-" : `${new Date(ms).toISOString().slice(0, 19)}Z`;

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1_000],
] as const;

const scheduleText = (schedule: Schedule): string => {
  if (schedule.kind === "at") return `at ${timeText(Date.parse(schedule.at))}`;
  if (schedule.kind === "cron") return `cron ${schedule.expr}${schedule.tz ? ` (${schedule.tz})` : ""}`;
  const [unit, ms] = UNITS.find(([, size]) => schedule.everyMs % size === 0) ?? ["ms", 1];
  return `every ${schedule.everyMs / ms}${unit}`;
};

const statusOf = ({ enabled, state }: CronJob): string =>
  state.runningAtMs !== undefined ? "running" : enabled ? (state.lastRunStatus ?? "idle") : "disabled";

const HEADINGS = ["ID", "Name", "Schedule", "Next", "Last", "Status", "Target"];

const cellsOf = (job: CronJob): ReadonlyArray<string> => [
  job.id,
  clip(job.name, 40),
  scheduleText(job.schedule),
  timeText(job.state.nextRunAtMs),
  timeText(job.state.lastRunAtMs),
  statusOf(job),
  job.sessionTarget,
];

/** What `chela cron` does. As in OpenClaw, all but `list` and `show` answer in JSON even without `--json`. */
export class CronCommands {
  constructor(
    private readonly invocation: Invocation,
    private readonly flags: Flags,
  ) {}

  async add(first?: string, message?: string): Promise<void> {
    const job = fieldsOf(withArguments(this.flags, first, message));
    if (!job?.name) throw misuse("The job has no name.", "Add --name.");
    if (!job.schedule) throw misuse("The job has no schedule.", "Add --at, --every or --cron.");
    if (!job.payload) throw misuse("The job has nothing to do.", "Add --message or --system-event.");
    await this.relay("cron.add", job);
  }

  async list(): Promise<void> {
    const { terminal } = this.invocation;
    const jobs: CronJob[] = [];
    for (let offset: number | null = 0; offset !== null; ) {
      const params: object = { includeDisabled: this.flags.all, agentId: this.flags.agent, offset };
      const page = await this.call<Page & { jobs: CronJob[] }>("cron.list", params);
      jobs.push(...page.jobs);
      offset = page.nextOffset;
    }
    const whole = { total: jobs.length, offset: 0, limit: jobs.length, hasMore: false, nextOffset: null };
    if (terminal.wantsJson) terminal.json({ jobs: jobs.map((job) => ({ ...job, status: statusOf(job) })), ...whole });
    else if (jobs.length > 0) terminal.print(table([HEADINGS, ...jobs.map(cellsOf)]).join("\n"));
    else terminal.print(this.flags.all ? "There are no jobs." : "No job is enabled. --all lists the others too.");
  }

  async show(id: string): Promise<void> {
    const { terminal } = this.invocation;
    const job = await this.call<CronJob>("cron.get", { id });
    if (terminal.wantsJson) return terminal.json({ ...job, status: statusOf(job) });
    const { payload, state } = job;
    const rows = [
      ...cellsOf(job).map((cell, column) => [HEADINGS[column] ?? "", cell]),
      payload.kind === "agentTurn" ? ["Message", payload.message] : ["System event", payload.text],
      ...(state.lastError ? [["Last error", state.lastError]] : []),
    ];
    terminal.print(...table(rows));
  }

  async edit(id: string): Promise<void> {
    const job = await this.call<CronJob>("cron.get", { id });
    const patch = fieldsOf(this.flags, job);
    if (!patch) throw misuse("No change is named.", 'See "chela cron edit --help".');
    await this.relay("cron.update", { id, patch, expectedConfigRevision: job.configRevision });
  }

  async rm(id: string): Promise<void> {
    // A mistyped id must not pass for a removal.
    await this.call("cron.get", { id });
    await this.relay("cron.remove", { id });
  }

  enable(id: string): Promise<void> {
    return this.relay("cron.update", { id, patch: { enabled: true } });
  }

  disable(id: string): Promise<void> {
    return this.relay("cron.update", { id, patch: { enabled: false } });
  }

  async run(id: string): Promise<void> {
    const { due, wait, waitTimeout = "", pollInterval = "" } = this.flags;
    const deadline = Date.now() + durationOf("--wait-timeout", waitTimeout);
    const pause = Math.max(50, durationOf("--poll-interval", pollInterval));
    const receipt = await this.call<RunReceipt>("cron.run", { id, mode: due ? "due" : "force" });
    if (!("runId" in receipt)) process.exitCode = 1;
    if (!wait || !("runId" in receipt)) return this.invocation.terminal.json(receipt);
    while (true) {
      const [run] = (await this.call<{ entries: CronRun[] }>("cron.runs", { id, runId: receipt.runId })).entries;
      if (run) {
        const { status, completionStatus } = run;
        if (completionStatus !== "succeeded") process.exitCode = 1;
        return this.invocation.terminal.json({ ...receipt, completed: true, status, completionStatus, run });
      }
      if (Date.now() >= deadline) {
        const message = `The run ${receipt.runId} has not ended in ${waitTimeout}. It goes on.`;
        throw new CliError({ code: "command_failed", message, fix: `See "chela cron runs ${id}" later.` });
      }
      await sleep(Math.min(pause, deadline - Date.now()));
    }
  }

  runs(id = this.flags.id): Promise<void> {
    const { runId, status, deliveryStatus, query, sort: sortDir, limit, offset } = this.flags;
    const page = { limit: countOf("--limit", limit), offset: countOf("--offset", offset) };
    return this.relay("cron.runs", { id, runId, status, deliveryStatus, query, sortDir, ...page });
  }

  status(): Promise<void> {
    return this.relay("cron.status", {});
  }

  private call<A>(method: string, params: object): Promise<A> {
    return callGateway<A>(this.invocation, this.flags, method, params);
  }

  private async relay(method: string, params: object): Promise<void> {
    this.invocation.terminal.json(await this.call(method, params));
  }
}
