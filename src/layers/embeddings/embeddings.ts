import * as Layer from "effect/Layer";
import { Embeddings } from "../../services/memory/embeddings.js";

export const embeddingsLayer: Layer.Layer<Embeddings> = Layer.succeed(Embeddings, {});
