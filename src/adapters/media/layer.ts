import * as Layer from "effect/Layer";
import { MediaAccess } from "../../services/ports/media-access.js";

export const mediaAccessLayer: Layer.Layer<MediaAccess> = Layer.succeed(MediaAccess, {});
