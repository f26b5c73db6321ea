import * as Effect from "effect/Effect";
import type { MediaAccess } from "../../services/ports/media-access.js";
import { lacking } from "./lacking.js";

export const noMedia: MediaAccess["Type"] = {
  open: () =>
    Effect.succeed({
      read: () => Effect.fail(lacking("read media")),
      save: () => Effect.fail(lacking("save media")),
      admit: () => Effect.fail(lacking("check a web address")),
    }),
};
