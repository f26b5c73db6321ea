import { AsyncResource } from "node:async_hooks";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { onTestFinished } from "vitest";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { Reporter } from "../../src/services/host/reporter.js";
import { ModelAuth } from "../../src/services/turns/model-auth.js";
import { Models } from "../../src/services/turns/models.js";
import { hostOptions, inline } from "../support/host.js";

export const HOUR = 3_600_000;

export const apiKey = (key: string, provider = "acme") => ({ type: "api_key", provider, key });
export const oauth = (access: string, expires: number, more = {}): any => ({
  type: "oauth",
  provider: "acme",
  access,
  refresh: `refresh-of-${access}`,
  expires,
  ...more,
});

/** A real host on a test clock, whose plugin registers the provider `acme` with these members. */
export const startAuth = async ({ provider = {}, manifest = {}, ...given }: any = {}) => {
  const seen: any = {};
  const register = (api) => {
    api.registerProvider({ id: "acme", label: "Acme", auth: [{ id: "key", label: "Key", run() {} }], ...provider });
    Object.assign(seen, { modelAuth: api.runtime.modelAuth, inPlugin: AsyncResource.bind((body) => body()) });
  };
  const { logs, options } = hostOptions({
    plugins: [inline("acme", register, { providers: ["acme"], ...manifest })],
    ...given,
  });
  const runtime = ManagedRuntime.make(Layer.provideMerge(nodeHost(options), TestContext.TestContext));
  onTestFinished(() => runtime.dispose());
  const [auth, models, reporter] = await runtime.runPromise(Effect.all([ModelAuth, Models, Reporter]));
  const run = async (work: Effect.Effect<any, any>): Promise<any> => {
    const outcome = await runtime.runPromise(Effect.either(work));
    return outcome._tag === "Right" ? outcome.right : Promise.reject(outcome.left);
  };
  return {
    logs,
    auth,
    run,
    redact: reporter.redact,
    stateDir: options.stateDir,
    /** These two are the plugin's own: its `api.runtime.modelAuth`, and a way to run code as it. */
    modelAuth: seen.modelAuth,
    inPlugin: (body: () => any) => seen.inPlugin(body),
    keyOf: (id = "acme", query = {}) => run(auth.authOf(id, query)),
    store: (profiles: object, agentId = "main") =>
      run(auth.profiles.update(agentId, (store) => Boolean(Object.assign(store.profiles, profiles)))),
    stored: async (agentId = "main") => (await run(auth.profiles.own(agentId))).profiles,
    pass: (ms: number) => run(TestClock.adjust(ms)),
    sleeps: async () => [...(await run(TestClock.sleeps()))],
    complete: (agentId = "main") =>
      run(
        Effect.flatMap(models.resolve({ agentId }), (chain) =>
          models.complete(chain, { messages: [{ role: "user", content: "Hi", timestamp: 0 }] }),
        ),
      ),
  };
};
