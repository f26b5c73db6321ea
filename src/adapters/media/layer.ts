import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { MediaAccess } from "../../services/ports/media-access.js";

export const mediaAccessLayer: Layer.Layer<MediaAccess> = Layer.succeed(MediaAccess, {
  open: (home) => Effect.promise(async () => (await import("./files.js")).mediaFilesAt(home)),
});
