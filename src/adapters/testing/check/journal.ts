import { openSync, writeSync } from "node:fs";
import { blame } from "../../../domain/checks/blame.js";
import type { Finding } from "../../../domain/checks/finding.js";
import type { Entry, Job } from "../../check/job.js";

/** For each level, so that warnings cannot crowd out an error. */
const MAX_FINDINGS = 200;
const MAX_MESSAGE_CHARS = 64 * 1024;

/** Each entry is on disk before `write` returns, so it survives whatever the plugin does next. */
export class Journal {
  readonly file: number;
  private readonly seen = { warn: new Set<string>(), error: new Set<string>() };
  /** Taken before the plugin could replace them. */
  private readonly append = writeSync;
  private readonly encode = JSON.stringify;

  constructor(private readonly job: Job) {
    this.file = openSync(job.journal, "a");
  }

  write(entry: Entry): void {
    this.append(this.file, `${this.encode(entry)}\n`);
  }

  /** Adds a finding to the step that is under way, unless it is nobody's fault or has been told. */
  report({ check: _check, ...found }: Omit<Finding, "check"> & { readonly check?: string }): void {
    const { pluginConfig, notInstalled } = this.job;
    const message = found.message.slice(0, MAX_MESSAGE_CHARS);
    const finding = blame({ ...found, message }, { hasPluginConfig: pluginConfig !== undefined, notInstalled });
    if (!finding) return;
    const seen = this.seen[finding.level];
    // Each host has a folder of its own, which does not make the fault another.
    const key = this.encode([finding.code, finding.message.replace(/chela-test-[\w-]+/g, ""), finding.location]);
    if (seen.has(key) || seen.size >= MAX_FINDINGS) return;
    seen.add(key);
    this.write({ finding });
  }
}
