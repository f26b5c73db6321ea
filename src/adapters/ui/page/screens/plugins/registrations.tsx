import type { ResultOf } from "chela/rpc";
import type { VNode } from "preact";
import { Table } from "../../parts/table.js";
import { Badge } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";

type Report = ResultOf<"plugins.inspect">;

interface Row {
  readonly kind: string;
  readonly name: string;
  readonly href?: string;
  readonly note?: string;
  /** Why nothing uses it. */
  readonly reason?: string;
}

/** `registerHttpRoute` is an "HTTP route". */
const kindOf = (method: string): string =>
  (method === "on" ? "Hook" : method.replace(/^(register|on)/, ""))
    .replace(/(?<=.)[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/\b(http|cli|mcp|ui)\b/gi, (word) => word.toUpperCase());

export const rowsOf = ({ tools, typedHooks, registrations, mcpServers }: Report): ReadonlyArray<Row> => [
  ...tools.flatMap(({ names, optional }): ReadonlyArray<Row> => {
    if (names.length === 0) return [{ kind: "Tool", name: "", note: "a factory that gave no tool" }];
    return names.map((name) => ({
      kind: "Tool",
      name,
      href: linkTo("tools", name),
      note: optional ? "optional" : undefined,
    }));
  }),
  ...typedHooks.map(({ name, priority = 0 }) => ({
    kind: "Hook",
    name,
    note: `priority ${priority}`,
    reason: registrations.find(({ method, names }) => method === "on" && names.includes(name))?.reason,
  })),
  ...registrations
    .filter(({ method }) => method !== "on" && method !== "registerTool")
    .map(({ method, names, reason }) => ({
      kind: method === "registerHook" ? "Internal hook" : kindOf(method),
      name: names.join(", "),
      reason,
    })),
  ...mcpServers.map(({ name, unsupported }) => ({
    kind: "MCP server",
    name,
    href: linkTo("mcp"),
    reason: unsupported && "its entry cannot be used",
  })),
];

const COLUMNS = {
  Kind: ({ kind }: Row) => kind,
  Name: ({ name, href, note }: Row) => (
    <>
      <code>{href ? <a href={href}>{name}</a> : name}</code> <span class="quiet">{note}</span>
    </>
  ),
  State: ({ reason }: Row) => (
    <>
      <Badge tone={reason ? "warn" : "good"}>{reason ? "Inactive" : "Active"}</Badge>
      {reason && <small>{reason}</small>}
    </>
  ),
};

export const Registrations = ({ rows }: { readonly rows: ReadonlyArray<Row> }): VNode => (
  <Table label="Registrations" rows={rows} keyOf={(_, index) => index} columns={COLUMNS} />
);
