import { readFileSync } from "node:fs";
import { hooks } from "../../src/domain/hooks/table.js";
import { actions } from "../../src/domain/registrations/actions.js";
import type { DuplicateRule, Method } from "../../src/domain/registrations/row.js";
import { aliasFor, methods, rowFor } from "../../src/domain/registrations/table.js";
import { sdkSurface } from "../sdk-surface.js";
import { coverageSection } from "./coverage.js";
import { code, GENERATED, table } from "./markdown.js";

const DUPLICATES: Record<DuplicateRule, string> = {
  accumulate: "all count",
  "first-wins": "first wins",
  "owner-replaces": "its plugin replaces it; others are refused",
  "owner-repeats": "first wins; its plugin may repeat it",
  "owner-adds": "its plugin may add more; others are refused",
  "unique-in-plugin": "once per plugin",
  "last-wins": "last wins",
  "last-in-plugin": "last wins, per plugin",
};

/** For the rows whose state depends on the call. */
const PARTLY_ACTIVE: Partial<Record<Method, string>> = {
  on: "by hook; see below",
  registerAgentToolResultMiddleware: "**active** for the `openclaw` runtime",
  registerControlUiDescriptor: "**active**, except for the surfaces `widget` and `link-reader`",
  registerHook: "**active** for the events that Chela sends",
};

const state = (inactive: string | undefined): string => (inactive ? `inactive: ${inactive}` : "**active**");

const removed = (successor: string | undefined): string =>
  successor ? `Removed from OpenClaw; use ${successor}.` : "";

const methodRow = (method: Method): ReadonlyArray<string> => {
  const row = rowFor(method);
  const alias = aliasFor(method);
  const notes = [
    alias && `A form of ${code(alias.aliasOf)}.`,
    row.group && `Also under ${code(`api.${row.group}`)}.`,
    row.passes && `Live in ${row.passes.join(", ")}.`,
    removed((alias ?? row).replacedBy),
  ];
  const status =
    typeof row.inactive === "function" ? (PARTLY_ACTIVE[method] ?? "depends on its arguments") : state(row.inactive);
  return [code(method), status, DUPLICATES[row.duplicate], notes.filter(Boolean).join(" ")];
};

const activeFirst = (rows: ReadonlyArray<ReadonlyArray<string>>): ReadonlyArray<ReadonlyArray<string>> =>
  rows.toSorted(([, a = ""], [, b = ""]) => Number(a.startsWith("inactive")) - Number(b.startsWith("inactive")));

const intro = readFileSync(new URL("compatibility-intro.md", import.meta.url), "utf8");

export const compatibilityPage = async (): Promise<string> => `${GENERATED}

${intro}
${coverageSection(intro)}
## \`api\` methods

A method is live in the modes \`full\`, \`discovery\` and \`tool-discovery\`, unless its row says otherwise. In any other
mode it does nothing.

${table(["Method", "State", "If the name is taken", "Notes"], activeFirst(methods.map(methodRow)))}

These register nothing and act at once. In a mode where they are not live, they answer that they had no effect:

${table(
  ["Method", "Also under", "State"],
  Object.entries(actions).map(([name, { group }]) => [code(name), code(`api.${group}`), state(undefined)]),
)}

## Hooks

Chela fires the active ones. An application can fire any of them with \`host.hooks.run\`, by the same rules. A time limit
is per handler. A hook that fails **closed** blocks what it guards when a handler throws or runs out of time; one that
fails **open** skips that handler. The grants are in [config](config.md#plugins).

${table(
  ["Hook", "State", "Runs", "Time limit", "Fails", "Grant", "Notes"],
  activeFirst(
    Object.entries(hooks).map(([name, row]) => [
      code(name),
      state(row.inactive),
      row.run,
      row.timeoutMs ? `${row.timeoutMs / 1000} s` : "none",
      row.failure,
      row.gate ?? "",
      removed(row.replacedBy),
    ]),
  ),
)}

## SDK

Plugins import these as \`openclaw/<subpath>\`, and applications as \`chela/<subpath>\`. Many subpaths hold only part of
what OpenClaw's do; what is listed works. A **private** one is served without types, and a **deprecated** one is gone
from today's OpenClaw.

${table(
  ["Subpath", "Status", "Exports"],
  (await sdkSurface()).map(({ specifier, status, symbols }) => [
    code(specifier),
    status,
    symbols.join(", ") || "types only",
  ]),
)}
`;
