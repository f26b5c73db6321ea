import * as Effect from "effect/Effect";
import type { ModelHost } from "../../../domain/contract/model-providers.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { Models } from "../../../services/turns/models.js";

export const makeModelHost: Effect.Effect<ModelHost, never, Models | RunningHost> = Effect.zipWith(
  Models,
  RunningHost,
  ({ sdk }, { run }): ModelHost => ({
    stream: (...args) => run(Effect.flatMap(sdk, ({ stream }) => stream(...args))),
    prepare: (choice) => run(Effect.flatMap(sdk, ({ prepare }) => prepare(choice))),
    complete: (model, context, options) =>
      run(
        Effect.flatMap(sdk, ({ complete }) => complete(model, context, options)),
        options.signal,
      ),
  }),
);
