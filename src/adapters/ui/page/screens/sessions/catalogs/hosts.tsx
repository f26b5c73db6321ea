import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { getIn } from "../../../../../../domain/data.js";
import { useEvents, useGateway, useLoad } from "../../../gateway/hooks.js";
import { Section } from "../../../parts/layout.js";
import { Empty, Loaded, Notice } from "../../../parts/states.js";
import { PAGE_ROWS, Table } from "../../../parts/table.js";
import { Badge, Time } from "../../../parts/values.js";
import { linkTo } from "../../../shell/route.js";
import { Pages } from "./pages.js";
import { catalogRoute } from "./route.js";
import { type CatalogHost, hostOf, type Thread } from "./shapes.js";

interface Props {
  readonly catalogId: string;
  readonly search: string;
  readonly onOpen: (thread: Thread) => void;
}

const Threads = ({ host, catalogId, search, onOpen }: Props & { readonly host: CatalogHost }): VNode => {
  const { hostId, label, isConnected, error, threads } = host;
  const title = (thread: Thread): VNode => (
    <>
      {hostId && thread.threadId ? (
        <a
          href={linkTo(...catalogRoute(catalogId, hostId, thread.threadId, thread.sourceHomeId))}
          onClick={() => onOpen(thread)}
        >
          {thread.name}
        </a>
      ) : (
        thread.name
      )}
      {thread.cwd && <small>{thread.cwd}</small>}
    </>
  );
  return (
    <>
      {error && (
        <Notice tone="bad" title={error}>
          The catalog could not list this host. Check that it is up, then refresh.
        </Notice>
      )}
      {threads.length > 0 ? (
        <Table
          label={`Threads on ${label}`}
          rows={threads}
          keyOf={(_, index) => index}
          columns={{
            Thread: title,
            Status: ({ status }) => status && <Badge>{status}</Badge>,
            Updated: ({ updatedAt }) => <Time ms={updatedAt} />,
          }}
        />
      ) : (
        !error && (
          <Empty title="No threads">
            {!isConnected ? "Connect this host" : search ? "Shorten the search" : "Begin one on this host"}, then
            refresh.
          </Empty>
        )
      )}
    </>
  );
};

/** It tells a page's lists apart. The gateway sends their events to this connection alone. */
let lists = 0;

/** A catalog's hosts, each shown as soon as the plugin reports it. The list's own answer then has the last word. */
export const Hosts = (props: Props): VNode => {
  const { catalogId, search } = props;
  const { call } = useGateway();
  const listing = { catalogId, limitPerHost: PAGE_ROWS, ...(search && { search }) };
  const progressId = useRef("");
  const [reported, setReported] = useState<ReadonlyMap<string | undefined, CatalogHost>>(new Map());
  const load = async (signal: AbortSignal) => {
    progressId.current = String(++lists);
    const { catalogs } = await call(
      "sessions.catalog.list",
      { ...listing, progressId: progressId.current },
      { signal },
    );
    return { hosts: catalogs[0]?.hosts.map(hostOf) ?? [], error: catalogs[0]?.error };
  };
  const query = useLoad(catalogId, load, { on: ["plugins.changed"] });
  useEvents(({ event, payload }) => {
    if (event !== "sessions.catalog.host" || getIn(payload, ["progressId"]) !== progressId.current) return;
    const host = hostOf(getIn(payload, ["catalog", "hosts", 0]));
    setReported((last) => new Map(last).set(host.hostId, host));
  });

  const pageOf = async (hostId: string, cursor: string): Promise<CatalogHost> => {
    const next = { ...listing, hostIds: [hostId], cursors: { [hostId]: cursor } };
    const [catalog] = (await call("sessions.catalog.list", next)).catalogs;
    return (
      catalog?.hosts.map(hostOf).find((host) => host.hostId === hostId) ?? hostOf({ hostId, error: catalog?.error })
    );
  };
  const hosts = query.data && !query.data.error ? query.data.hosts : [...reported.values()];
  return (
    <>
      {query.data?.error && (
        <Notice tone="bad" title={query.data.error.message}>
          The gateway's log names the plugin and the line. Mend that, then refresh. <code>{query.data.error.code}</code>
        </Notice>
      )}
      {hosts.map((host) => (
        <Section
          key={host.hostId}
          title={host.label}
          actions={!host.isConnected && <Badge tone="warn">not connected</Badge>}
        >
          <Pages first={host} load={(cursor) => pageOf(host.hostId ?? "", cursor)}>
            {(page) => <Threads {...props} host={page} />}
          </Pages>
        </Section>
      ))}
      <Loaded query={query}>
        {({ error }) => (
          <>
            {hosts.length === 0 && !error && (
              <Empty title="No hosts">Check the settings of the catalog's plugin.</Empty>
            )}
            <div class="row">
              <button type="button" onClick={query.reload}>
                Refresh
              </button>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
};
