import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Tab } from "../../../../../domain/ui/tabs.js";
import { type Query, useCall, useGateway } from "../../gateway/hooks.js";
import { Screen } from "../../parts/layout.js";
import { Empty, Loaded } from "../../parts/states.js";
import { linkTo, type Route } from "../../shell/route.js";
import type { Entry } from "../all.js";
import { dropGrants } from "./grant.js";
import { iconNamed } from "./icons.js";
import { TabScreen } from "./tab.js";

const TABS = "tabs";
const UNKNOWN = "Plugin tab";

/** No event tells of a route that a service adds, or of a change to the sandbox. */
const FRESHNESS = { on: ["plugins.changed"], everyMs: 30_000 };

const entryOf = (tab: Tab, sandbox: string): Entry => ({
  path: [TABS, tab.pluginId, tab.id],
  label: tab.label,
  group: tab.group === "agent" ? "agent" : "control",
  Icon: iconNamed(tab.icon),
  View: () => <TabScreen tab={tab} sandbox={sandbox} />,
});

const Absent = ({ query }: { readonly query: Query<unknown> }): VNode => (
  <Screen title={UNKNOWN}>
    <Loaded query={query}>
      {() => (
        <Empty title="There is no such tab, or this sign-in may not see it">
          A tab is here only while its plugin is loaded. Look for the plugin under{" "}
          <a href={linkTo("plugins")}>Plugins</a>, or sign in with more access.
        </Empty>
      )}
    </Loaded>
  </Screen>
);

/** Plugins' tabs, in the gateway's order. A link to one that is not among them gets an entry that says why. */
export const useTabEntries = ([screen, pluginId, id]: Route): ReadonlyArray<Entry> => {
  const { credentials } = useGateway();
  const query = useCall("plugins.uiDescriptors", {}, FRESHNESS);
  const { controlUiTabs: tabs = [], tabSandbox = "" } = query.data ?? {};

  // A new `View` would load its frame again, so a tab keeps its entry for as long as it stays the same.
  const known = useRef(new Map<string, Entry>());
  known.current = new Map(
    tabs.map((tab) => {
      const key = JSON.stringify([tab, tabSandbox]);
      return [key, known.current.get(key) ?? entryOf(tab, tabSandbox)];
    }),
  );
  const entries = [...known.current.values()];

  // The navigation goes only when the operator is signed out.
  const mayHoldGrants = useRef(false);
  mayHoldGrants.current ||= tabs.some((tab) => tab.requiresGatewayAuth);
  useEffect(() => () => void (mayHoldGrants.current && dropGrants(credentials)), []);

  const View = useMemo(() => () => <Absent query={query} />, [query.data === undefined, query.error]);
  const isAbsent = screen === TABS && !tabs.some((tab) => tab.pluginId === pluginId && tab.id === id);
  return isAbsent ? [...entries, { path: [TABS], label: UNKNOWN, group: "control", Icon: iconNamed(), View }] : entries;
};
