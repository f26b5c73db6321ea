import { plainLine } from "../../../../domain/text.js";
import type { TraceStep } from "../../../../domain/trace/step.js";
import { formatChange, formatMs, titleOf, VERDICT_WORDS } from "../../../../domain/trace/words.js";
import { table } from "../../terminal.js";

const detailsOf = ({
  reason,
  fix,
  params,
  changes = [],
  ignored = [],
  notes = [],
}: TraceStep): ReadonlyArray<string> => [
  ...(reason ? [reason] : []),
  ...(params === undefined ? [] : [`given ${JSON.stringify(params)}`]),
  ...changes.map(formatChange),
  ...ignored.map((change) => `ignored ${formatChange(change)}`),
  ...notes,
  ...(fix ? [`Fix: ${fix}`] : []),
];

/** A row for each step. Its details follow, indented and one line each, so that no plugin's text can pass for a step. */
export const traceLines = (trace: ReadonlyArray<TraceStep>): ReadonlyArray<string> => {
  const rows = trace.map((step) => [
    titleOf(step),
    step.pluginId ?? "",
    VERDICT_WORDS[step.verdict],
    step.durationMs === undefined ? "" : formatMs(step.durationMs),
  ]);
  return table([["STEP", "PLUGIN", "VERDICT", "TIME"], ...rows]).flatMap((line, index) => {
    const step = trace[index - 1];
    return [line, ...(step ? detailsOf(step) : []).map((detail) => `    ${plainLine(detail)}`)];
  });
};
