import * as Effect from "effect/Effect";
import type { ListedModel } from "../../../domain/models/listing.js";
import { Models } from "../../../services/turns/models.js";
import type { ModelOperations } from "../groups/models.js";
import type { Handlers } from "../handler.js";

/** Only the CLI's rows have the alias as a tag too. */
const rowOf = (model: ListedModel) => ({
  ...model,
  tags: model.tags.filter((tag) => !tag.startsWith("alias:")),
  ...(model.available === false && { unavailableReason: "missing-auth" }),
});

export const modelHandlers: Effect.Effect<Handlers<typeof ModelOperations>, never, Models> = Effect.map(
  Models,
  ({ list }) => ({ "models.list": (query) => Effect.map(list(query), (models) => ({ models: models.map(rowOf) })) }),
);
