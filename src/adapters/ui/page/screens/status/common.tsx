import type { ComponentChildren, VNode } from "preact";
import { getIn, lowered, type Path, textsIn } from "../../../../../domain/data.js";
import { type Query, useCall } from "../../gateway/hooks.js";
import { Notice } from "../../parts/states.js";
import { linkTo } from "../../shell/route.js";
import "./status.css";

/** For state that no event tells of. */
export const POLLED = { on: ["plugins.changed"], everyMs: 3000 } as const;

/** An action that fails may have changed something too. */
export const thenReload = <A,>(work: Promise<A>, ...queries: ReadonlyArray<Query<unknown>>): Promise<A> =>
  work.finally(() => {
    for (const { reload } of queries) reload();
  });

export const PluginLink = ({ id }: { readonly id: string }): VNode => <a href={linkTo("plugins", id)}>{id}</a>;

/** A line under a name, where its plugin is known. */
export const From = ({ plugin }: { readonly plugin: string | undefined }): VNode | null =>
  plugin ? (
    <small>
      From <PluginLink id={plugin} />
    </small>
  ) : null;

/** Finds the plugin that has a name in this list of its record. A disabled plugin counts last. */
export const useOwners = (...list: Path): ((name: string) => string | undefined) => {
  const plugins = useCall("plugins.list", {}, { on: ["plugins.changed"] }).data?.plugins ?? [];
  return (name) => {
    const owners = plugins.filter((plugin) => textsIn(getIn(plugin, list)).map(lowered).includes(lowered(name)));
    return (owners.find(({ enabled }) => enabled) ?? owners[0])?.id;
  };
};

export interface Trouble {
  readonly tone?: "warn" | "bad";
  readonly subject: string;
  readonly message: string;
  readonly fix: ComponentChildren;
  readonly pluginId?: string;
}

const AT_FIRST = 4;

/** The first few of a long list, and the rest on request. */
const Folded = ({ items, noun }: { readonly items: ReadonlyArray<VNode>; readonly noun: string }): VNode => (
  <>
    {items.slice(0, AT_FIRST)}
    {items.length > AT_FIRST && (
      <details>
        <summary>
          {items.length - AT_FIRST} more of {items.length} {noun}
        </summary>
        {items.slice(AT_FIRST)}
      </details>
    )}
  </>
);

/** They stand above a table, so that its rows keep their order, and its buttons the focus. */
export const Troubles = ({ troubles }: { readonly troubles: ReadonlyArray<Trouble> }): VNode | null => {
  const worstFirst = troubles.toSorted((a, b) => Number(a.tone === "warn") - Number(b.tone === "warn"));
  const notices = worstFirst.map(({ tone = "bad", subject, message, fix, pluginId }, index) => (
    <Notice key={index} tone={tone} title={`${subject}: ${message}`}>
      {fix} {pluginId && <a href={linkTo("plugins", pluginId)}>See the plugin {pluginId}</a>}
    </Notice>
  ));
  return notices.length === 0 ? null : (
    <div class="troubles stack tight">
      <Folded items={notices} noun="problems" />
    </div>
  );
};

interface NamesProps {
  readonly names: ReadonlyArray<string>;
  readonly noun: string;
}

/** Of tools or commands, one to a line. */
export const Names = ({ names, noun }: NamesProps): VNode => (
  <Folded
    noun={noun}
    items={names.map((name) => (
      <div key={name}>
        <code>{name}</code>
      </div>
    ))}
  />
);
