import * as Context from "effect/Context";

export class Embeddings extends Context.Tag("chela/Embeddings")<Embeddings, Record<never, never>>() {}
