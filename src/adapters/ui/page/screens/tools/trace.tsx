import { Eye, Funnel, ListChecks, type LucideIcon, ShieldCheck, UserCheck, Webhook, Wrench } from "lucide-preact";
import type { VNode } from "preact";
import { counted } from "../../../../../domain/text.js";
import type { Change, Stage, TraceStep, Verdict } from "../../../../../domain/trace/step.js";
import { formatMs, titleOf, VERDICT_WORDS } from "../../../../../domain/trace/words.js";
import type { Tone } from "../../parts/states.js";
import { Badge } from "../../parts/values.js";

const ICONS: Readonly<Record<Stage, LucideIcon>> = {
  check: ListChecks,
  policy: ShieldCheck,
  hook: Webhook,
  approval: UserCheck,
  tool: Wrench,
  middleware: Funnel,
  observer: Eye,
};

const TONES: Readonly<Record<Verdict, Tone>> = {
  ok: "good",
  "no-decision": "plain",
  changed: "info",
  decided: "info",
  asked: "warn",
  allowed: "good",
  blocked: "bad",
  refused: "bad",
  failed: "bad",
  threw: "bad",
  "timed-out": "bad",
  notified: "plain",
  skipped: "plain",
  unmatched: "plain",
};

const Changes = ({
  changes,
  isIgnored,
}: {
  readonly changes?: ReadonlyArray<Change>;
  readonly isIgnored?: true;
}): VNode | null =>
  changes ? (
    <ul class="trace-changes" aria-label={isIgnored ? "Ignored changes" : "Changes"}>
      {changes.map(({ path, before, after }) => (
        <li key={path} class="trace-change">
          {isIgnored && <Badge tone="warn">ignored</Badge>}
          <code>{path}</code>
          <span class="trace-sides">
            {before !== undefined && <del>{JSON.stringify(before)}</del>}
            {after !== undefined && <ins>{JSON.stringify(after)}</ins>}
          </span>
        </li>
      ))}
    </ul>
  ) : null;

/** The least share of the track that a bar takes, in percent, so that a quick step still shows. */
const THINNEST = 3;

/** Where a step lies in the whole call. It is SVG, since the page may set no inline style. */
const Bar = ({
  step: { startMs = 0, durationMs = 0 },
  totalMs,
}: {
  readonly step: TraceStep;
  readonly totalMs: number;
}): VNode => {
  const share = (ms: number): number => (totalMs > 0 ? (100 * ms) / totalMs : 0);
  const width = Math.max(THINNEST, share(durationMs));
  return (
    <svg class="trace-bar" aria-hidden="true">
      <rect x={`${Math.min(share(startMs), 100 - width)}%`} width={`${width}%`} height="100%" rx="2" />
    </svg>
  );
};

const Step = ({ step, totalMs }: { readonly step: TraceStep; readonly totalMs: number }): VNode => {
  const { stage, pluginId, verdict, reason, fix, params, changes, ignored, notes, durationMs } = step;
  const Icon = ICONS[stage];
  return (
    <li data-tone={TONES[verdict]} data-verdict={verdict} data-stage={stage}>
      <span class="trace-mark">
        <Icon size={14} />
      </span>
      <p class="trace-who">
        <bdi>{pluginId ?? "host"}</bdi> <span class="quiet">{titleOf(step)}</span>
      </p>
      <p class="trace-how">
        <Badge tone={TONES[verdict]}>{VERDICT_WORDS[verdict]}</Badge>
        {durationMs === undefined ? (
          <small class="trace-untimed">{verdict === "notified" && "not waited for"}</small>
        ) : (
          <>
            <Bar step={step} totalMs={totalMs} />
            <small class="trace-time">{formatMs(durationMs)}</small>
          </>
        )}
      </p>
      <div class="trace-what">
        {reason && <p class="trace-reason">{reason}</p>}
        {params !== undefined && (
          <code class="trace-params">{JSON.stringify(params, null, 1).replace(/\n */g, " ")}</code>
        )}
        <Changes changes={changes} />
        <Changes changes={ignored} isIgnored />
        {notes?.map((note) => (
          <small key={note}>{note}</small>
        ))}
        {fix && (
          <p>
            <strong>Fix:</strong> {fix}
          </p>
        )}
      </div>
    </li>
  );
};

/** The steps in their order. Handlers that are registered for other tools are folded away, since there may be hundreds. */
export const Trace = ({ steps }: { readonly steps: ReadonlyArray<TraceStep> }): VNode => {
  const totalMs = Math.max(0, ...steps.map(({ startMs = 0, durationMs = 0 }) => startMs + durationMs));
  const met = steps.filter(({ verdict }) => verdict !== "unmatched");
  const others = steps.filter(({ verdict }) => verdict === "unmatched");
  const list = (label: string, shown: ReadonlyArray<TraceStep>): VNode => (
    <ol class="trace-steps" aria-label={label}>
      {shown.map((step, index) => (
        <Step key={index} step={step} totalMs={totalMs} />
      ))}
    </ol>
  );
  return (
    <div class="card stack tight trace">
      {list("Steps", met)}
      <footer class="row spread">
        {others.length > 0 && (
          <details>
            <summary>{counted(others.length, "handler")} for other tools</summary>
            {list("Handlers for other tools", others)}
          </details>
        )}
        <span role="status">
          {counted(met.filter(({ verdict }) => verdict !== "skipped").length, "step")} in {formatMs(totalMs)}
        </span>
      </footer>
    </div>
  );
};
