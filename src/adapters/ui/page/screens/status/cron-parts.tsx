import type { VNode } from "preact";
import type { CronJob, DeliveryStatus, RunStatus } from "../../../../../domain/cron/job.js";
import { useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Badge, Time } from "../../parts/values.js";
import { cronText, spanText } from "./wording.js";

/** No event tells of a change to the config, or of what another host does. */
export const CRON_FRESHNESS = { on: ["cron"], everyMs: 15_000 } as const;

interface Props {
  readonly job: CronJob;
}

export const JobSchedule = ({ job: { schedule } }: Props): VNode => {
  if (schedule.kind === "every") return <>Every {spanText(schedule.everyMs)}</>;
  if (schedule.kind === "at")
    return (
      <>
        Once, <Time ms={Date.parse(schedule.at)} />
      </>
    );
  return (
    <>
      {cronText(schedule.expr)}{" "}
      <small>
        <code>{schedule.expr}</code> in {schedule.tz ?? "the host's zone"}
      </small>
    </>
  );
};

export const JobState = ({ job: { enabled, state } }: Props): VNode => {
  if (state.runningAtMs !== undefined) return <Badge tone="info">Running</Badge>;
  if (state.autoDisabled) return <Badge tone="bad">Disabled by its failures</Badge>;
  return <Badge tone={enabled ? "good" : "plain"}>{enabled ? "Enabled" : "Disabled"}</Badge>;
};

export const Outcome = ({
  status,
  delivery,
}: {
  readonly status: RunStatus;
  readonly delivery?: DeliveryStatus;
}): VNode => {
  if (status === "error") return <Badge tone="bad">Failed</Badge>;
  return delivery === "not-delivered" ? <Badge tone="warn">Not delivered</Badge> : <Badge tone="good">Succeeded</Badge>;
};

/** Each change comes back as a `cron` event. */
export const JobActions = ({ job: { id, name, enabled }, onRemoved }: Props & { onRemoved?: () => void }): VNode => {
  const { call } = useGateway();
  const verb = enabled ? "Disable" : "Enable";
  const run = async (): Promise<void> => {
    if ("reason" in (await call("cron.run", { id, mode: "force" }))) throw new Error("It is running already.");
  };
  return (
    <div class="row-actions">
      <Action scope="operator.admin" label={`Run now: ${name}`} run={run}>
        Run now
      </Action>
      <Action
        scope="operator.admin"
        label={`${verb} ${name}`}
        run={() => call("cron.update", { id, patch: { enabled: !enabled } })}
      >
        {verb}
      </Action>
      <Action
        scope="operator.admin"
        kind="danger"
        label={`Remove ${name}`}
        confirm={`Remove the job ${name}? A run that is under way goes on.`}
        run={() => call("cron.remove", { id }).then(onRemoved)}
      >
        Remove
      </Action>
    </div>
  );
};
