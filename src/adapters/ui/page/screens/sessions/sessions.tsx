import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useCall } from "../../gateway/hooks.js";
import { Screen } from "../../parts/layout.js";
import { Empty, Loaded } from "../../parts/states.js";
import { linkTo } from "../../shell/route.js";
import type { ScreenProps } from "../all.js";
import { CatalogScreen } from "./catalogs/catalog.js";
import { catalogRoute } from "./catalogs/route.js";
import { type Filter, SessionList } from "./list.js";
import { SessionScreen } from "./session.js";
import "./sessions.css";

/** The list; `<key>`, a session; or `catalogs/<id>`, with what follows it naming a thread. */
export const SessionsScreen = ({ route: [key, catalogId, ...thread] }: ScreenProps): VNode => {
  // It is held here, so that the list is as it was after a look at one session.
  const [filter, setFilter] = useState<Filter>({ search: "", agentId: "", offset: 0 });
  const known = useCall("sessions.catalog.list", { metadataOnly: true }, { on: ["plugins.changed"] });
  if (key && !catalogId) return <SessionScreen key={key} sessionKey={key} />;

  const catalogs = known.data?.catalogs ?? [];
  const sources = catalogs.length > 0 && (
    <nav class="sources row" aria-label="Sources">
      <a href={linkTo("sessions")} aria-current={catalogId ? undefined : "page"}>
        This gateway
      </a>
      {catalogs.map(({ id, label }) => (
        <a key={id} href={linkTo(...catalogRoute(id))} aria-current={id === catalogId ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
  if (!catalogId) return <SessionList sources={sources} filter={filter} onFilter={setFilter} />;

  const catalog = catalogs.find(({ id }) => id === catalogId);
  if (catalog) return <CatalogScreen key={catalogId} sources={sources} catalog={catalog} route={thread} />;
  return (
    <Screen title="Sessions" up={{ label: "Sessions", href: linkTo("sessions") }}>
      <Loaded query={known}>
        {() => (
          <Empty title="There is no such catalog">
            See under <a href={linkTo("plugins")}>Plugins</a> whether its plugin is loaded.
          </Empty>
        )}
      </Loaded>
    </Screen>
  );
};
