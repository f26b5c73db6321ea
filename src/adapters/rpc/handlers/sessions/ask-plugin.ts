import * as Effect from "effect/Effect";
import { formatIssues } from "../../../../domain/data.js";
import { about } from "../../../../domain/diagnostics/diagnostic.js";
import { GatewayError } from "../../../../domain/errors.js";
import { jsonCopy } from "../../../../domain/gateway/methods.js";
import type { Owner } from "../../../../domain/plugins/owner.js";
import type { Shape } from "../../../../domain/shape.js";
import { Activity } from "../../../../services/host/activity.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { Plugins } from "../../../../services/plugins/plugins.js";

/** For calls into what a plugin has registered, on a client's behalf. */
export const makeAsker = Effect.gen(function* () {
  const activity = yield* Activity;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;

  const failure = (owner: Owner, label: string, thrown: unknown): GatewayError => {
    const { message, location, stack } = owner.explain(thrown);
    const problem = { code: "method_failed", fix: `Mend the plugin "${owner.id}".` } as const;
    reporter.incident(about(owner, "error", { ...problem, message, location }, label), stack);
    return new GatewayError({ ...problem, message: reporter.redact(`${label} failed: ${message}`) });
  };

  return {
    /** The live plugins, once none is being handed over to its next generation. */
    serving: Effect.suspend(() => Effect.map(plugins.handover() ?? Effect.void, plugins.current)),
    /** Gives the answer as JSON. A throw, a bad answer and running out of time are logged against the plugin. */
    ask: <A>(owner: Owner, label: string, seconds: number, shape: Shape, call: (signal: AbortSignal) => unknown) =>
      Effect.tryPromise({
        try: async (signal) => {
          const answer = jsonCopy(await owner.enter(() => call(signal)));
          const issue = shape(answer);
          if (issue) throw new Error(formatIssues([issue], ["result"]));
          return answer as A;
        },
        catch: (thrown) => thrown,
      }).pipe(
        Effect.timeoutFail({ duration: seconds * 1000, onTimeout: () => `it did not answer in ${seconds} s` }),
        Effect.mapError((thrown) => failure(owner, label, thrown)),
        (work) => activity.using(owner.generation, work),
      ),
  };
});
