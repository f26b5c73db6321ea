import type { VNode } from "preact";
import type { CronJob } from "../../../../../domain/cron/job.js";
import { schedulerOf } from "../../../../../domain/cron/session-turns.js";
import { useCall } from "../../gateway/hooks.js";
import { Screen, Section } from "../../parts/layout.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Facts, Time, Value } from "../../parts/values.js";
import { goTo, linkTo } from "../../shell/route.js";
import { PluginLink } from "./common.js";
import { CRON_FRESHNESS, JobActions, JobSchedule, JobState, Outcome } from "./cron-parts.js";
import { spanText } from "./wording.js";

const About = ({ job }: { readonly job: CronJob }): VNode => {
  const { id, state, payload, delivery } = job;
  const pluginId = schedulerOf(job.declarationKey);
  return (
    <>
      {state.lastError && (
        <Notice tone="bad" title={`Its last run failed: ${state.lastError}`}>
          Mend the cause, or change the job with <code>chela cron edit {id}</code>. Then{" "}
          {job.enabled ? "try it with Run now" : "enable it"}.
        </Notice>
      )}
      <div class="card">
        <Facts
          facts={{
            State: <JobState job={job} />,
            Schedule: <JobSchedule job={job} />,
            "Next run": state.nextRunAtMs !== undefined && <Time ms={state.nextRunAtMs} />,
            "Failures in a row": state.consecutiveErrors || undefined,
            Session: job.sessionTarget,
            Agent: job.agentId,
            "Sent to":
              delivery?.mode === "announce" &&
              ([delivery.channel, delivery.to].filter(Boolean).join(" ") || "the session's last chat"),
            Plugin: pluginId && <PluginLink id={pluginId} />,
            Id: <code>{id}</code>,
            ...(payload.kind === "agentTurn"
              ? { Model: payload.model, Message: <Value value={payload.message} /> }
              : { "System event": <Value value={payload.text} /> }),
          }}
        />
      </div>
    </>
  );
};

/** A job that is gone may have left its runs. */
export const CronJobScreen = ({ id }: { readonly id: string }): VNode => {
  const job = useCall("cron.get", { id }, CRON_FRESHNESS);
  const runs = useCall("cron.runs", { id, limit: 200 }, CRON_FRESHNESS);
  return (
    <Screen
      title={job.data?.name ?? "Job"}
      about={job.data?.description}
      up={{ label: "Cron", href: linkTo("cron") }}
      actions={job.data && <JobActions job={job.data} onRemoved={() => goTo("cron")} />}
    >
      <Loaded query={job}>{(data) => <About job={data} />}</Loaded>
      {(job.data || runs.data) && (
        <Section title="Recent runs">
          <Loaded query={runs}>
            {({ entries }) =>
              entries.length === 0 ? (
                <Empty title="It has not run in the last 7 days">Try it with Run now.</Empty>
              ) : (
                <Table
                  label="Recent runs"
                  rows={entries}
                  keyOf={({ runId }) => runId}
                  columns={{
                    Started: ({ runAtMs }) => <Time ms={runAtMs} />,
                    Outcome: ({ status, deliveryStatus }) => <Outcome status={status} delivery={deliveryStatus} />,
                    Took: ({ durationMs }) => spanText(durationMs, 1),
                    Result: ({ error, deliveryError, errorCode, summary }) => (
                      <>
                        <span class="status-error">{error ?? deliveryError}</span>{" "}
                        {errorCode && <code>{errorCode}</code>}
                        <p class="job-text">{summary}</p>
                      </>
                    ),
                  }}
                />
              )
            }
          </Loaded>
        </Section>
      )}
    </Screen>
  );
};
