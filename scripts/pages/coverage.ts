import { readFileSync } from "node:fs";
import { inventory } from "../../src/adapters/plugin-sdk/inventory.js";
import { hooks } from "../../src/domain/hooks/table.js";
import { actions } from "../../src/domain/registrations/actions.js";
import { methods, rowFor } from "../../src/domain/registrations/table.js";
import { code, table } from "./markdown.js";

type Kind = "publicSubpaths" | "privateSubpaths" | "methods" | "hooks" | "runtime";

/** What OpenClaw offers, as `scripts/read-openclaw.ts` recorded it. */
export const openclaw: { version: string } & Record<Kind, ReadonlyArray<string>> = JSON.parse(
  readFileSync(new URL("openclaw-names.json", import.meta.url), "utf8"),
);

/** Read from the page's own table of `api.runtime`, which a test holds to the real one. */
const runtimeIn = (intro: string): ReadonlyArray<string> =>
  (intro.split("| Namespace | Members |")[1]?.split("\n\n")[0] ?? "").split("\n").flatMap((row) => {
    const [namespace, ...members] = [...row.matchAll(/`(\w+)`/g)].map(([, name]) => name);
    return namespace ? [namespace, ...members.map((member) => `${namespace}.${member}`)] : [];
  });

/** The section that sets OpenClaw's names against Chela's, and so lists what does not work. */
export const coverageSection = (intro: string): string => {
  const served = Object.keys(inventory).filter((name) => inventory[name] !== "test-only");
  const activeMethods = methods.filter((method) => typeof rowFor(method).inactive !== "string");
  const activeHooks = Object.entries(hooks).flatMap(([name, row]) => (row.inactive ? [] : name));
  const kinds: ReadonlyArray<[title: string, theirs: ReadonlyArray<string>, ours: ReadonlyArray<string>]> = [
    ["[`api` methods](#api-methods)", openclaw.methods, [...activeMethods, ...Object.keys(actions)]],
    ["[Hooks](#hooks)", openclaw.hooks, activeHooks],
    ["[`api.runtime` members](#what-a-plugin-finds-missing)", openclaw.runtime, runtimeIn(intro)],
    ["[SDK subpaths](#sdk) with types", openclaw.publicSubpaths, served],
    ["SDK subpaths without types", openclaw.privateSubpaths, served],
  ];
  const rows = kinds.map(([title, theirs, ours]) => {
    const lacking = theirs.filter((name) => !ours.includes(name));
    return [title, `${theirs.length - lacking.length} of ${theirs.length}`, lacking.map(code).join(", ") || "none"];
  });
  return `## What OpenClaw ${openclaw.version} has and Chela lacks

The names come from OpenClaw's export map and type declarations. A subpath counts as served even if it holds only some
of OpenClaw's exports: an export that [its row](#sdk) does not list is missing. \`api.runtime\` is compared down to a
namespace's members, except that \`channel\`, \`tasks\` and \`decisions\` count as one each. Chela also lacks
\`api.runtimeSource\`.

${table(["Kind", "Served", "Missing or inactive"], rows)}
`;
};
