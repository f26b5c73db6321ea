import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { offered } from "../../../../../domain/approvals/question.js";
import { counted } from "../../../../../domain/text.js";
import { useGateway } from "../../gateway/hooks.js";
import { useTask } from "../../parts/action.js";
import { Failure } from "../../parts/states.js";
import { Badge, Value } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { useWaiting, type Waiting } from "./waiting.js";
import "./approvals.css";

const SHOWN = 2;

const TONES = { info: "info", warning: "warn", critical: "bad" } as const;

const BUTTONS = {
  "allow-once": { label: "Allow once", kind: "primary" },
  "allow-always": { label: "Always allow", kind: undefined },
  deny: { label: "Deny", kind: "danger" },
} as const;

const clock = (ms: number): string => {
  const seconds = Math.ceil(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
};

const Request = ({ waiting, now }: { readonly waiting: Waiting; readonly now: number }): VNode => {
  const { id, request, deadline } = waiting;
  const { call } = useGateway();
  const { isBusy, error, start } = useTask();
  const titleId = useId();
  const card = useRef<HTMLElement>(null);
  const severity = request.severity ?? "warning";
  const sources = [
    ["Plugin", request.pluginId, "plugins"],
    ["Tool", request.toolName, "tools"],
    ["Session", request.sessionKey, "chat"],
  ] as const;

  // The focus does not pass to the next request, which a held key would then allow unread.
  useLayoutEffect(() => {
    const element = card.current;
    return () => {
      if (element?.contains(document.activeElement)) element.closest("main")?.focus({ preventScroll: true });
    };
  }, []);

  return (
    <article ref={card} class="approval stack tight" data-tone={TONES[severity]} aria-labelledby={titleId}>
      <div class="row">
        <strong id={titleId}>{request.title}</strong>
        <Badge tone={TONES[severity]}>{severity}</Badge>
      </div>
      <p class="approval-text">{request.description}</p>
      {request.scope && (
        <p>
          {Object.entries(request.scope)
            .map(([name, value]) => `${name}: ${value}`)
            .join(" · ")}
        </p>
      )}
      {request.detail && (
        <details>
          <summary>Details</summary>
          <Value value={request.detail} />
        </details>
      )}
      <div class="row spread">
        <small class="row approval-sources">
          {sources.map(
            ([label, name, screen]) =>
              name && (
                <span key={label}>
                  {label} <a href={linkTo(screen, name)}>{name}</a>
                </span>
              ),
          )}
          <span role="timer">Expires in {clock(deadline - now)}</span>
        </small>
        <div class="row">
          {offered(request.allowedDecisions).map((decision) => (
            <button
              key={decision}
              type="button"
              class={BUTTONS[decision].kind}
              aria-busy={isBusy}
              aria-describedby={titleId}
              // The second half of a double click may land on the request that has moved up.
              onClick={({ detail }) => detail < 2 && start(() => call("plugin.approval.resolve", { id, decision }))}
            >
              {BUTTONS[decision].label}
            </button>
          ))}
        </div>
      </div>
      {error !== undefined && <Failure error={error} />}
    </article>
  );
};

const Requests = (): VNode => {
  const { waiting, now, error, reload } = useWaiting();
  const latest = waiting.at(-1);
  const count = `${counted(waiting.length, "request")} for approval`;
  return (
    <>
      <p class="unseen" aria-live="polite">
        {latest && `${count}, at the top of the page. The latest: ${latest.request.title}`}
      </p>
      {error !== undefined && <Failure error={error} onRetry={reload} />}
      {latest && (
        <section class="approvals stack tight" aria-label="Approvals">
          <h2>
            {count} {waiting.length > SHOWN && <small>Oldest first</small>}
          </h2>
          {waiting.slice(0, SHOWN).map((one) => (
            <Request key={one.id} waiting={one} now={now} />
          ))}
        </section>
      )}
    </>
  );
};

/** The tool calls that wait for an answer, above every screen. */
export const PendingApprovals = (): VNode | null => (useGateway().can("operator.approvals") ? <Requests /> : null);
