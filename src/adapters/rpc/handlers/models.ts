import * as Effect from "effect/Effect";
import { Models } from "../../../services/turns/models.js";
import type { ModelOperations } from "../groups/models.js";
import type { Handlers } from "../handler.js";

export const modelHandlers: Effect.Effect<Handlers<typeof ModelOperations>, never, Models> = Effect.map(
  Models,
  ({ list }) => ({ "models.list": (query) => Effect.map(list(query), (models) => ({ models })) }),
);
