/** What came of `plugins check`, and its forms for people and for CI servers. */
import { sameData } from "../data.js";
import type { Code } from "../diagnostics/codes.js";
import { formatLocation } from "../diagnostics/diagnostic.js";
import { counted, plainLine, plainText } from "../text.js";
import { leavesUnchecked } from "./blame.js";
import type { Finding } from "./finding.js";

export interface Step {
  readonly name: string;
  /** Why it did not run. */
  readonly skipped?: string;
}

export interface CheckReport {
  /** What was checked, as the user would name it. */
  readonly subject: string;
  readonly steps: ReadonlyArray<Step>;
  /** Each belongs to the step that its `check` names. */
  readonly findings: ReadonlyArray<Finding>;
  /** The plugin did not load, so no rule was tried on it. */
  readonly unloaded?: boolean;
}

const isError = ({ level }: Pick<Finding, "level">): boolean => level === "error";

/** A plugin that never ran has not passed, even if that is no fault of its own. */
export const verdictOf = ({ findings, unloaded }: CheckReport): "passed" | "failed" | "unchecked" =>
  findings.some(isError) ? "failed" : unloaded ? "unchecked" : "passed";

const UNCHECKED = "The plugin did not load, so it has not passed: the warnings say why.";

/** Their topic is the mode of the load, which their messages name first. */
const OF_A_MODE: ReadonlyArray<Code> = [
  "contract_load_failed",
  "contract_registration_unstable",
  "contract_handle_opened",
];

/** The findings, with a fault that shows in several modes told once, in the first of its steps. */
export const distinct = ({ findings }: CheckReport): ReadonlyArray<Finding> => {
  const opened = findings.filter(({ code }) => code === "contract_handle_opened");
  const isEcho = (found: Finding): boolean =>
    found.code === "contract_handle_leaked" && opened.some(({ location }) => sameData(location, found.location));
  const faults = new Map<unknown, { readonly first: Finding; readonly modes: string[] }>();
  for (const found of findings.filter((each) => !isEcho(each))) {
    const { level, code, location, message, topic } = found;
    const mode = OF_A_MODE.includes(code) && topic;
    const key = mode ? JSON.stringify([level, code, location, message.replace(`${mode} mode`, "")]) : found;
    const fault = faults.get(key) ?? { first: found, modes: [] };
    if (mode) fault.modes.push(mode);
    faults.set(key, fault);
  }
  return Array.from(faults.values(), ({ first, modes }) => {
    const named = `${modes.slice(0, -1).join(", ")} and ${modes.at(-1)} modes`;
    return modes.length > 1 ? { ...first, message: first.message.replace(`${modes[0]} mode`, named) } : first;
  });
};

/** A plugin's text stays on its own line, so it cannot pass for another finding. */
const linesOf = ({ level, code, check, message, location, source, fix, counterexample, seed }: Finding): string[] => {
  const place = location ? formatLocation(location) : source;
  return [
    `${level === "warn" ? "warning" : "error"} [${code}] in ${check}`,
    place && `At: ${place}`,
    message.replace(`${place}: `, ""),
    counterexample !== undefined && `Input: ${counterexample}`,
    seed !== undefined && `Repeat it with --seed ${seed}`,
    `Fix: ${fix}`,
  ]
    .filter((line) => typeof line === "string")
    .map((line, index) => (index === 0 ? "" : "  ") + plainLine(line));
};

const foundIn = ({ findings }: CheckReport, { name }: Step): ReadonlyArray<Finding> =>
  findings.filter(({ check }) => check === name);

export const asText = (report: CheckReport): ReadonlyArray<string> => {
  const { subject, steps } = report;
  const findings = distinct(report);
  const errors = findings.filter(isError);
  const warnings = findings.filter((finding) => !isError(finding));
  const row = (step: Step): string => {
    const own = foundIn(report, step);
    const state = step.skipped ? "skipped" : own.some(isError) ? "failed" : own.length > 0 ? "warned" : "ok";
    return `  ${state.padEnd(8)} ${plainLine([step.name, step.skipped].filter(Boolean).join(": "))}`;
  };
  const gaps = findings.some(leavesUnchecked) ? " The check was incomplete: the warnings say what was left out." : "";
  const caveat = verdictOf(report) === "unchecked" ? ` ${UNCHECKED}` : gaps;
  return [
    `Checked ${plainLine(subject)}`,
    ...steps.map(row),
    ...[...errors, ...warnings].flatMap((finding) => ["", ...linesOf(finding)]),
    "",
    `${counted(errors.length, "error")}, ${counted(warnings.length, "warning")}.${caveat}`,
  ];
};

/** XML 1.0 has no way to write some characters, not even as references. */
const xml = (text: string): string =>
  plainText(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** A test case for each step. Its errors are its failure, and its warnings its output. */
export const asJUnit = (report: CheckReport): string => {
  const { subject, steps } = report;
  const text = (findings: ReadonlyArray<Finding>): string => xml(findings.flatMap(linesOf).join("\n"));
  const testCase = (step: Step): string => {
    const errors = foundIn(report, step).filter(isError);
    const warnings = foundIn(report, step).filter((finding) => !isError(finding));
    const [first] = errors;
    const parts = [
      step.skipped && `<skipped message="${xml(step.skipped)}"/>`,
      first &&
        `<failure type="${xml(first.code)}" message="${xml(plainLine(first.message))}">${text(errors)}</failure>`,
      warnings.length > 0 && `<system-out>${text(warnings)}</system-out>`,
    ];
    return `    <testcase classname="${xml(subject)}" name="${xml(step.name)}">${parts.filter(Boolean).join("")}</testcase>`;
  };
  const unchecked = verdictOf(report) === "unchecked";
  const failures = steps.filter((step) => foundIn(report, step).some(isError)).length;
  const counts = `tests="${steps.length + Number(unchecked)}" failures="${failures}" errors="${Number(unchecked)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="chela plugins check" ${counts}>`,
    `  <testsuite name="${xml(subject)}" ${counts} skipped="${steps.filter(({ skipped }) => skipped).length}">`,
    ...steps.map(testCase),
    ...(unchecked
      ? [`    <testcase classname="${xml(subject)}" name="is checked"><error message="${UNCHECKED}"/></testcase>`]
      : []),
    "  </testsuite>",
    "</testsuites>",
    "",
  ].join("\n");
};
