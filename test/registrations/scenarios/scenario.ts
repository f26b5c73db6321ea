import { chatting } from "../../channels/support.js";
import { user } from "../../support/cli.js";

/** A plugin puts this in what it registers, and the scenario looks for it where a user would. */
export const MARK = "took-effect";

/** Has a plugin call `api[method]`, if there is such a method, and gives what a user of the host then sees. */
export type Scenario = (method: string) => Promise<unknown>;

interface Setting {
  /** What else the plugin registers. */
  also?: (api: any) => unknown;
  manifest?: object;
  /** The other options of a test host. */
  [option: string]: unknown;
}

/** On a test host with the fake channel, and a model that says "Hello.". `tell` hands the scenario what only the plugin hears. */
export const hosted =
  (
    args: (tell: (heard?: unknown) => void) => unknown[],
    act: (world: any) => unknown,
    setting: Setting = {},
  ): Scenario =>
  async (method) => {
    const { also, ...options } = setting;
    const told: unknown[] = [];
    const register = (api) => {
      also?.(api);
      api[method]?.(...args((heard = MARK) => void told.push(heard)));
    };
    const world = await chatting(register, options);
    const seen = await Promise.resolve(
      act({ ...world.host, host: world.host, fake: world.chat, say: world.say }),
    ).catch(({ code }) => code);
    await world.host.idle();
    return [seen, told];
  };

/** Source text for a plugin that makes the one call. */
export const calling = (method: string, args: string) => `export default (api) => { api.${method}?.(${args}); };`;

export const onCli =
  (args: string, line: string): Scenario =>
  async (method) =>
    (await user({ p: { source: calling(method, args) } }).chela(line)).stdout;

/** All that the model is sent in a turn. */
export const prompted = async ({ say, host }) => {
  await say("Hi");
  return host.model.requests;
};
