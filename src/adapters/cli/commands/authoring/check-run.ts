import { mkdirSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import { RELEASES, releaseNamed } from "../../../../domain/checks/releases.js";
import { asJUnit, asText, distinct, verdictOf } from "../../../../domain/checks/report.js";
import { messageOf } from "../../../../domain/text.js";
import { checkPlugin } from "../../../check/check.js";
import type { CheckOptions } from "../../../check/job.js";
import { CliError } from "../../command-line.js";
import type { Invocation } from "../../invocation.js";
import { readObjectArgument } from "../../json-argument.js";
import { Signals } from "../../signals.js";
import { progress } from "../../terminal.js";

export interface Flags {
  readonly pluginConfig?: string;
  readonly workerProfile?: string;
  readonly exercise?: boolean;
  readonly target?: string;
  readonly seed?: string;
  readonly timeout: string;
  readonly json?: boolean;
  readonly junit?: string | true;
}

const refuse = (message: string, fix: string): never => {
  throw new CliError({ code: "request_invalid", message, fix });
};

const readObject = async (flag: string, given: string | undefined): Promise<CheckOptions["pluginConfig"]> =>
  given === undefined ? undefined : readObjectArgument(flag, given);

const readOptions = async ({ pluginConfig, workerProfile, exercise, target, seed }: Flags): Promise<CheckOptions> => {
  if (target !== undefined && !releaseNamed(target)) {
    refuse(`Chela has no facts about OpenClaw "${target}".`, `Give ${Object.keys(RELEASES).join(" or ")}.`);
  }
  if (seed !== undefined && !/^-?\d{1,15}$/.test(seed)) {
    refuse("--seed needs a whole number.", "Give the one that a finding shows.");
  }
  if (pluginConfig === "-" && workerProfile === "-") {
    refuse("Only one option can be read from standard input.", "Give the other on the command line.");
  }
  return {
    exercise,
    target,
    seed: seed === undefined ? undefined : Number(seed),
    pluginConfig: await readObject("--plugin-config", pluginConfig),
    workerProfile: await readObject("--worker-profile", workerProfile),
  };
};

const writeReport = (file: string, xml: string): void => {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, xml);
  } catch (error) {
    const message = `The report cannot be written: ${messageOf(error)}.`;
    throw new CliError({ code: "check_report_failed", message, fix: "Give --junit a path that you can write to." });
  }
};

export const check = async (invocation: Invocation, spec: string, flags: Flags): Promise<void> => {
  const { terminal } = invocation;
  const { json, junit } = flags;
  const timeoutMs = Number(flags.timeout) * 1000;
  if (!(timeoutMs >= 1000 && timeoutMs <= 3_600_000)) {
    refuse("--timeout needs a number of seconds, from 1 to 3600.", "Give one such as 60.");
  }
  if (json && junit === true) refuse("--json and --junit cannot both be printed.", "Give --junit a file.");
  const options = await readOptions(flags);
  // A bad path is told before the long wait, and a check that is cut short leaves no earlier report standing.
  if (typeof junit === "string") writeReport(junit, "");

  const { stop: signal } = new Signals(invocation);
  const report = await checkPlugin(spec, options, { progress, timeoutMs, signal }).catch((thrown: unknown) => {
    if (!signal.aborted) throw thrown;
    return terminal.exit(128 + constants.signals[signal.reason as NodeJS.Signals]);
  });
  const verdict = verdictOf(report);
  if (typeof junit === "string") writeReport(junit, asJUnit(report));
  if (json) terminal.json({ ok: verdict === "passed", findings: distinct(report) });
  else if (junit === true) terminal.raw(asJUnit(report));
  else terminal.print(...asText(report));
  process.exitCode = { passed: 0, failed: 1, unchecked: 2 }[verdict];
};
