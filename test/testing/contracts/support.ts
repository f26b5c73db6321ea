import { contractChecks } from "../../../src/adapters/testing/contracts/suites.js";
import { writePlugin } from "../../support/host.js";
import { scratch } from "../../support/scratch.js";

/** The findings of one suite, or of those of its checks whose name has `only` in it. */
export const findings = async (plugin: any, suite: any, { only = "", ...options }: any = {}) => {
  const found: any[] = [];
  for (const check of contractChecks(plugin, { seed: 1, suites: [suite], ...options }))
    if (check.name.includes(only)) found.push(...(await check.run()));
  return found;
};

/** A plugin on disk. `top` is line 1, and the body of `register` starts on line 2. */
export const folder = (body: string, top = "", more: any = {}) =>
  writePlugin(scratch(), "p", { source: `${top}\nexport default (api) => { ${body} };`, ...more });

export const brief = (found: any[]) => found.map(({ level, code }) => `${level} ${code}`);
