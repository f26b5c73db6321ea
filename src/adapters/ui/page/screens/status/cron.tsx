import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { CronJob } from "../../../../../domain/cron/job.js";
import { schedulerOf } from "../../../../../domain/cron/session-turns.js";
import { counted } from "../../../../../domain/text.js";
import { useCall } from "../../gateway/hooks.js";
import { Screen } from "../../parts/layout.js";
import { Search } from "../../parts/search.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import { PAGE_ROWS, Pager, Table } from "../../parts/table.js";
import { Time } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import type { ScreenProps } from "../all.js";
import { From } from "./common.js";
import { CronJobScreen } from "./cron-job.js";
import { CRON_FRESHNESS, JobActions, JobSchedule, JobState, Outcome } from "./cron-parts.js";

const FILTERS = {
  "All jobs": { enabled: "all" },
  Enabled: { enabled: "enabled" },
  Disabled: { enabled: "disabled" },
  Failed: { enabled: "all", lastRunStatus: "error" },
} as const;

type Filter = keyof typeof FILTERS;

const COLUMNS: Record<string, (job: CronJob) => VNode> = {
  Job: ({ id, name, declarationKey }) => (
    <>
      <a href={linkTo("cron", id)}>{name}</a>
      <From plugin={schedulerOf(declarationKey)} />
    </>
  ),
  Schedule: (job) => <JobSchedule job={job} />,
  State: (job) => (
    <>
      <JobState job={job} />
      {job.state.nextRunAtMs !== undefined && (
        <small>
          Next <Time ms={job.state.nextRunAtMs} />
        </small>
      )}
    </>
  ),
  "Last run": ({ state }) =>
    state.lastRunStatus === undefined ? (
      <span class="quiet">None yet</span>
    ) : (
      <>
        <Outcome status={state.lastRunStatus} delivery={state.lastDeliveryStatus} />
        <small>
          <Time ms={state.lastRunAtMs} />
        </small>
        {state.lastError && <p class="status-error">{state.lastError}</p>}
      </>
    ),
  Actions: (job) => <JobActions job={job} />,
};

const Jobs = (): VNode => {
  const [view, setView] = useState({ filter: "All jobs" as Filter, query: "", offset: 0 });
  const { filter, query, offset } = view;
  const status = useCall("cron.status", {}, CRON_FRESHNESS).data;
  const failed = useCall("cron.list", { ...FILTERS.Failed, limit: 1 }, CRON_FRESHNESS).data?.total ?? 0;
  // By name, since a row that moved with each run would move from under the pointer.
  const asked = { ...FILTERS[filter], query, offset, limit: PAGE_ROWS, sortBy: "name" } as const;
  const list = useCall("cron.list", asked, CRON_FRESHNESS);
  // The last page stays until the next has come, and the pager's button keeps the focus.
  const last = useRef(list.data);
  last.current = list.data ?? last.current;
  const isPastEnd = offset > 0 && list.data?.jobs.length === 0;
  useEffect(() => {
    if (isPastEnd) setView({ ...view, offset: Math.max(0, offset - PAGE_ROWS) });
  }, [isPastEnd]);
  const show = (next: Partial<typeof view>): void => setView({ ...view, offset: 0, ...next });

  return (
    <Screen
      title="Cron"
      about={
        status && (
          <>
            {counted(status.jobs, "job")}. The scheduler is {status.enabled ? "on" : "off"}
            {status.nextWakeAtMs !== null && (
              <>
                , and its next run is on <Time ms={status.nextWakeAtMs} />
              </>
            )}
            .
          </>
        )
      }
      actions={
        <>
          <Search label="Search jobs" value={query} onChange={(text) => show({ query: text })} />
          <select
            aria-label="Show"
            value={filter}
            onChange={(event) => show({ filter: event.currentTarget.value as Filter })}
          >
            {Object.keys(FILTERS).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </>
      }
    >
      {status?.enabled === false && (
        <Notice tone="warn" title="No job runs by itself">
          The config has <code>cron.enabled: false</code>. Set it to <code>true</code>. Run now works either way.
        </Notice>
      )}
      {failed > 0 && (
        <Notice tone="bad" title={`The last run of ${counted(failed, "job")} failed`}>
          Open a job for its runs. Ten failures in a row disable it.{" "}
          <button type="button" class="link" onClick={() => show({ filter: "Failed", query: "" })}>
            Show the failed jobs
          </button>
        </Notice>
      )}
      <Loaded query={{ ...list, data: last.current }}>
        {(page) =>
          page.total > 0 ? (
            <div class="stack tight">
              <Table<CronJob> label="Jobs" rows={page.jobs} keyOf={({ id }) => id} columns={COLUMNS} />
              <Pager offset={page.offset} total={page.total} onMove={(to) => show({ offset: to })} />
            </div>
          ) : query || filter !== "All jobs" ? (
            <Empty title="No job matches">Clear the search, or show all jobs.</Empty>
          ) : (
            <Empty title="There are no jobs">
              Add one with <code>chela cron add --name digest --every 1d --message "Summarise yesterday."</code>
            </Empty>
          )
        }
      </Loaded>
    </Screen>
  );
};

export const CronScreen = ({ route: [id] }: ScreenProps): VNode => (id ? <CronJobScreen key={id} id={id} /> : <Jobs />);
