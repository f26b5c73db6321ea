import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readJson } from "../json.js";
import { hostPackages } from "../sdk/specifier.js";

/** What resolution needs of a `package.json`. */
export interface Package {
  readonly dir: string;
  readonly name: string | undefined;
  readonly main: string | undefined;
  readonly isModule: boolean;
  readonly exports: unknown;
  readonly imports: unknown;
  /** Whether it declares OpenClaw, by key or by dependency, and so may import the SDK. */
  readonly usesSdk: boolean;
}

export interface Packages {
  readonly at: (dir: string) => Package | undefined;
  /** The nearest `package.json`, which decides `type` and `imports`. */
  readonly scopeOf: (dir: string) => Package | undefined;
  /** The nearest that has a name. Build folders often have one that only sets `type`. */
  readonly ownerOf: (dir: string) => Package | undefined;
}

const dependencyFields = ["dependencies", "peerDependencies", "optionalDependencies", "devDependencies"];
const text = (value: unknown) => (typeof value === "string" ? value : undefined);

const readPackage = (dir: string): Package | undefined => {
  const file = join(dir, "package.json");
  if (!existsSync(file)) return undefined;
  const json: Record<string, unknown> = Object(readJson(file));
  const records: ReadonlyArray<object> = [json, ...dependencyFields.map((field) => Object(json[field]))];
  return {
    dir,
    name: text(json.name),
    main: text(json.main),
    isModule: json.type === "module",
    exports: json.exports ?? undefined,
    imports: json.imports,
    usesSdk: records.some((record) => [...hostPackages, "chela"].some((name) => name in record)),
  };
};

/** Reads each `package.json` once. One that is absent is looked for again, since plugins install packages as they run. */
export const makePackages = (): Packages => {
  const known = new Map<string, Package>();
  const at = (dir: string) => {
    const found = known.get(dir) ?? readPackage(dir);
    if (found) known.set(dir, found);
    return found;
  };
  const nearest = (dir: string, named: boolean): Package | undefined => {
    if (basename(dir) === "node_modules") return undefined;
    const found = at(dir);
    if (found && (!named || found.name !== undefined)) return found;
    return dirname(dir) === dir ? undefined : nearest(dirname(dir), named);
  };
  return { at, scopeOf: (dir) => nearest(dir, false), ownerOf: (dir) => nearest(dir, true) };
};
