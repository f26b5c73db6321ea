import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { SessionRow } from "../../../../../domain/sessions/rows.js";
import { useCall } from "../../gateway/hooks.js";
import { Screen } from "../../parts/layout.js";
import { Search } from "../../parts/search.js";
import { Empty, Loaded } from "../../parts/states.js";
import { PAGE_ROWS, Pager, Table } from "../../parts/table.js";
import { Badge, Time } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { useRunEnds, useSettled } from "./hooks.js";

export interface Filter {
  readonly search: string;
  /** Empty for all agents. */
  readonly agentId: string;
  readonly offset: number;
}

const COLUMNS: Readonly<Record<string, (row: SessionRow) => ComponentChildren>> = {
  Session: ({ key, displayName, derivedTitle, hasActiveRun }) => (
    <>
      <a href={linkTo("sessions", key)}>{displayName || derivedTitle || key}</a>{" "}
      {hasActiveRun && <Badge tone="info">running</Badge>}
      {(displayName || derivedTitle) && <small>{key}</small>}
    </>
  ),
  Agent: ({ agentId }) => agentId,
  Model: ({ model }) => model ?? <span class="quiet">None yet</span>,
  Messages: ({ messageCount }) => messageCount.toLocaleString(),
  Updated: ({ updatedAt }) => <Time ms={updatedAt} />,
};

interface Props {
  readonly sources: ComponentChildren;
  readonly filter: Filter;
  readonly onFilter: (filter: Filter) => void;
}

/** One page of the gateway's own sessions. The gateway does the paging and the searching. */
export const SessionList = ({ sources, filter, onFilter }: Props): VNode => {
  const { agentId, offset } = filter;
  const search = useSettled(filter.search);
  const agents = useCall("health", {}).data?.agents ?? [];
  // A subscription ends with its socket. Listing through it renews it after each reconnect, and leaves no gap.
  const listing = { limit: PAGE_ROWS, offset, search, agentId, includeDerivedTitles: true };
  const query = useCall("sessions.subscribe", listing, { on: ["sessions.changed"] });
  // The last page stands until the next has come, so that the pager keeps the focus.
  const last = useRef(query.data?.list);
  last.current = query.data?.list ?? last.current;
  useRunEnds(last.current?.sessions ?? [], query.reload);
  const isPastEnd = offset > 0 && query.data?.list?.count === 0;
  useEffect(() => void (isPastEnd && onFilter({ ...filter, offset: Math.max(0, offset - PAGE_ROWS) })), [isPastEnd]);

  const narrow = (change: Partial<Filter>): void => onFilter({ ...filter, ...change, offset: 0 });
  const filters = (
    <>
      <Search label="Search by label, key or id" value={filter.search} onChange={(text) => narrow({ search: text })} />
      {agents.length > 1 && (
        <select aria-label="Agent" value={agentId} onChange={(event) => narrow({ agentId: event.currentTarget.value })}>
          <option value="">All agents</option>
          {agents.map((agent) => (
            <option key={agent.agentId}>{agent.agentId}</option>
          ))}
        </select>
      )}
    </>
  );
  return (
    <Screen title="Sessions" about="Every conversation, the latest first." actions={filters}>
      {sources}
      <Loaded query={{ ...query, data: last.current }}>
        {({ sessions, totalCount }) =>
          totalCount > 0 ? (
            <div class="stack tight" aria-busy={!query.data}>
              <Pager offset={offset} total={totalCount} onMove={(to) => onFilter({ ...filter, offset: to })} />
              <Table label="Sessions" rows={sessions} keyOf={({ key }) => key} columns={COLUMNS} />
            </div>
          ) : search || agentId ? (
            <Empty title="No session matches">Shorten the search, or choose another agent.</Empty>
          ) : (
            <Empty title="No sessions yet">
              Send a message in the <a href={linkTo("chat")}>chat</a> to begin one.
            </Empty>
          )
        }
      </Loaded>
    </Screen>
  );
};
