import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { HostOperations } from "../../src/adapters/rpc/groups/all.js";
import { scratch } from "../support/scratch.js";

const root = new URL("../..", import.meta.url);

it("`npm run surface` reports each path that the package exports, and each method's result", {
  timeout: 120_000,
}, () => {
  const file = join(scratch(), "surface.md");
  execFileSync("npm", ["run", "--silent", "surface", "--", file], { cwd: root });
  const report = readFileSync(file, "utf8");
  const all = (pattern: RegExp, text = report) => [...text.matchAll(pattern)].map(([, found]) => found);
  const subpaths = (status: string) =>
    all(/`([^`]+)`/g, all(new RegExp(`^\\| ${status} \\|(.*)`, "gm"))[0]).map((name) =>
      `./plugin-sdk/${name}`.replace(/\/index$/, ""),
    );
  const { exports } = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));
  const paths = (areTyped: boolean) =>
    Object.keys(exports).filter((path) => exports[path].default && Boolean(exports[path].types) === areTyped);

  const own = all(/^\| `chela(\/[\w/]+)?` \|.*\|.*\|$/gm).map((path = "") => `.${path}`);
  expect([...own, ...subpaths("public"), ...subpaths("deprecated")].sort()).toEqual(paths(true).sort());
  expect(subpaths("private").sort()).toEqual(paths(false).sort());
  expect(all(/^method "(.+)" \{$/gm).sort()).toEqual([...HostOperations.requests.keys()].sort());
  expect(report).toMatch(/^method "cron.remove" \{\s+params: \{[^}]*\};\s+result: \{\s+ok: true;\s+removed: boolean;/m);
});
