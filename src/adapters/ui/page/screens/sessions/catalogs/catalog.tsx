import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Screen } from "../../../parts/layout.js";
import { Search } from "../../../parts/search.js";
import type { Route } from "../../../shell/route.js";
import { useSettled } from "../hooks.js";
import { Hosts } from "./hosts.js";
import type { Catalog, Thread } from "./shapes.js";
import { ThreadScreen } from "./thread.js";

interface Props {
  readonly sources: ComponentChildren;
  readonly catalog: Catalog;
  readonly route: Route;
}

/** Sessions that a plugin knows of elsewhere: its hosts, or one thread. */
export const CatalogScreen = ({ sources, catalog, route }: Props): VNode => {
  const [hostId, threadId, sourceHomeId] = route;
  const [typed, setTyped] = useState("");
  const search = useSettled(typed);
  // Only a list tells a thread's name, and what may be done with it.
  const [opened, setOpened] = useState<Thread>();
  if (hostId && threadId) {
    const address = { catalogId: catalog.id, hostId, threadId, ...(sourceHomeId && { sourceHomeId }) };
    const listed = opened?.threadId === threadId ? opened : undefined;
    return <ThreadScreen key={JSON.stringify(route)} catalog={catalog} address={address} listed={listed} />;
  }
  return (
    <Screen
      title="Sessions"
      about="Threads that a plugin knows of elsewhere."
      actions={<Search label="Search the catalog" value={typed} onChange={setTyped} />}
    >
      {sources}
      <Hosts key={search} catalogId={catalog.id} search={search} onOpen={setOpened} />
    </Screen>
  );
};
