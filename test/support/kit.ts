import { onTestFinished } from "vitest";
import { createTestHost } from "../../src/adapters/testing/public.js";

/** A quiet test host, closed when the test ends. */
export const testHost = async (plugin: any, options: any = {}) => {
  const host = await createTestHost(plugin, { log: () => {}, ...options });
  onTestFinished(() => host.close());
  return host as any;
};

export const entry = (register: (api: any) => unknown, id = "p") => ({ id, register });

/** The same, with the plugins among the options, as `createHost` has them. There may be none. */
export const hostWith = ({ plugins = [], ...options }: any = {}) =>
  testHost(plugins.length > 0 ? plugins : entry(() => {}, "idle"), options);
