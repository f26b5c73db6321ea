import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as fc from "effect/FastCheck";
import { expect, it } from "vitest";

/** Folders of installed `openclaw` packages, the newest first. A name is compared with the first that has it. */
const packages = (process.env.OPENCLAW_PACKAGES ?? "").split(":").filter(Boolean);

export const theirs = async (subpath, name) => {
  for (const folder of packages) {
    const entry = JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).exports[`./plugin-sdk/${subpath}`];
    const found = entry && (await import(pathToFileURL(join(folder, entry.default)).href))[name];
    if (found !== undefined) return found;
  }
  throw new Error(`No package in OPENCLAW_PACKAGES has ${subpath}#${name}.`);
};

export const ours = async (subpath, name) => (await import(`../../src/adapters/plugin-sdk/${subpath}.ts`))[name];

/** An error's words are each host's own, so only the throwing counts. */
const outcome = async (run) => {
  try {
    return { value: await run() };
  } catch {
    return { threw: true };
  }
};

/**
 * Calls both SDKs' export on the same generated arguments. `use` is for an export that is not simply called, or whose
 * result has parts that may differ, such as sentences.
 */
export const compare = (subpath, name, args, use = (exported, ...given) => exported(...given)) =>
  it(`${subpath}#${name}`, async () => {
    const both = [await ours(subpath, name), await theirs(subpath, name)];
    const property = fc.asyncProperty(args, async (given) => {
      const [mine, other] = await Promise.all(both.map((one) => outcome(() => use(one, ...structuredClone(given)))));
      expect(mine).toEqual(other);
    });
    await fc.assert(property, { seed: 1, numRuns: 300, includeErrorInReport: true });
  });
