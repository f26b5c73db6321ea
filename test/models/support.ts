import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import * as TestClock from "effect/TestClock";
import * as TestContext from "effect/TestContext";
import { onTestFinished } from "vitest";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { Models } from "../../src/services/turns/models.js";
import { hostOptions } from "../support/host.js";

export const user = (content: any): any => ({ role: "user", content, timestamp: 0 });

/** The `Models` of a real host, on a test clock. Its promises reject with the service's own errors. */
export const startModels = async (config: any, given: any = {}) => {
  const { logs, options } = hostOptions({ config, ...given });
  const runtime = ManagedRuntime.make(Layer.provideMerge(nodeHost(options), TestContext.TestContext));
  onTestFinished(() => runtime.dispose());
  const models = await runtime.runPromise(Models);
  const run = async (work: Effect.Effect<any, any>, signal?: AbortSignal): Promise<any> => {
    const outcome = await runtime.runPromise(Effect.either(work), { signal });
    return outcome._tag === "Right" ? outcome.right : Promise.reject(outcome.left);
  };
  const resolve = (choice = {}) => models.resolve({ agentId: "main", ...choice });
  return {
    logs,
    resolve: (choice = {}) => run(resolve(choice)),
    complete: (request: any = {}, { signal, ...observer }: any = {}) =>
      run(
        Effect.flatMap(resolve(), (chain) => models.complete(chain, { messages: [user("Hi")], ...request }, observer)),
        signal,
      ),
    list: (query: any) => run(models.list(query)),
    pass: (ms: number) => run(TestClock.adjust(ms)),
    sleeps: async (): Promise<number[]> => [...(await run(TestClock.sleeps()))],
  };
};
