import type { ResultOf } from "chela/rpc";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Diagnostic, formatLocation } from "../../../../../domain/diagnostics/diagnostic.js";
import { type Freshness, useCall } from "../../gateway/hooks.js";
import { Screen, Section } from "../../parts/layout.js";
import { isFound, Search } from "../../parts/search.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { type Accounts, useAccounts } from "./accounts.js";
import { Diagnostics } from "./diagnostics.js";
import { GROUPS, type Plugin, type Verdict, verdictOn } from "./verdict.js";

type Listing = ResultOf<"plugins.list">;
type Row = Verdict & { readonly plugin: Plugin };

const ORDER = Object.keys(GROUPS);

/** Problems come first. A diagnostic of a plugin that was not found is the host's. */
const arrange = ({ plugins, diagnostics }: Listing, accounts: Accounts) => {
  const own = new Map(plugins.map(({ id }) => [id, [] as Diagnostic[]]));
  const unowned: Diagnostic[] = [];
  for (const diagnostic of diagnostics) (own.get(diagnostic.pluginId ?? "") ?? unowned).push(diagnostic);
  const rank = ({ group, tone }: Row): number => (tone === "bad" ? -1 : ORDER.indexOf(group));
  const rows = plugins.map((plugin): Row => ({ plugin, ...verdictOn(plugin, own.get(plugin.id) ?? [], accounts) }));
  return { unowned, rows: rows.sort((a, b) => rank(a) - rank(b) || a.plugin.name.localeCompare(b.plugin.name)) };
};

/** A long path would push the cause out of sight. The plugin's own screen has it. */
const briefly = ({ why, cause }: Verdict): string =>
  cause?.location ? why.replaceAll(`${formatLocation(cause.location)}: `, "") : why;

const COLUMNS = {
  Plugin: ({ plugin: { id, name, version } }: Row) => (
    <>
      <a href={linkTo("plugins", id)}>{name}</a>
      <small>{[name !== id && id, version].filter(Boolean).join(" · ")}</small>
    </>
  ),
  State: ({ tone, state }: Row) => <Badge tone={tone}>{state}</Badge>,
  Details: ({ plugin, ...verdict }: Row) => (
    <>
      <p class="clamped">{(verdict.group === "running" && plugin.description) || briefly(verdict)}</p>
      {verdict.group === "problems" && verdict.fix && <small>Fix: {verdict.fix}</small>}
    </>
  ),
};

interface Props {
  readonly listing: Listing;
  readonly accounts: Accounts;
  readonly search: string;
}

const Overview = ({ listing, accounts, search }: Props): VNode => {
  const { rows, unowned } = useMemo(() => arrange(listing, accounts), [listing, accounts]);
  const [chosen, choose] = useState<string>();
  const found = rows.filter(
    ({ plugin: { id, name, description, toolNames }, group, state }) =>
      group === (chosen ?? group) && isFound(search, id, name, description, state, ...toolNames),
  );
  return (
    <>
      <fieldset class="tally" aria-label="Show only">
        {Object.entries(GROUPS).map(([group, label]) => {
          const count = rows.filter((row) => row.group === group).length;
          return (
            <button
              key={group}
              type="button"
              aria-pressed={chosen === group}
              data-tone={group === "problems" && count > 0 ? "bad" : undefined}
              onClick={() => choose(chosen === group ? undefined : group)}
            >
              <strong>{count}</strong> {label}
            </button>
          );
        })}
      </fieldset>
      {unowned.length > 0 && (
        <Section title="The host and its config">
          <Diagnostics diagnostics={unowned} />
        </Section>
      )}
      {found.length > 0 ? (
        <div class="plugin-list">
          <Table
            key={`${chosen} ${search}`}
            label="Plugins"
            rows={found}
            keyOf={({ plugin }) => plugin.id}
            columns={COLUMNS}
          />
        </div>
      ) : rows.length > 0 ? (
        <Empty title="No plugin matches">Change the search, or press the chosen count again to see all.</Empty>
      ) : (
        <Empty title="There are no plugins">
          Add one with <code>chela plugins install &lt;package or folder&gt;</code>.
        </Empty>
      )}
    </>
  );
};

export const PluginList = ({ freshness }: { readonly freshness: Freshness }): VNode => {
  const query = useCall("plugins.list", {}, freshness);
  const accounts = useAccounts(query.data?.plugins ?? [], freshness);
  const [search, setSearch] = useState("");
  return (
    <Screen
      title="Plugins"
      about="What each one does, or why it does nothing."
      actions={<Search label="Search plugins" value={search} onChange={setSearch} />}
    >
      <Loaded query={query}>{(listing) => <Overview listing={listing} accounts={accounts} search={search} />}</Loaded>
    </Screen>
  );
};
