import * as Context from "effect/Context";
import type { SessionDiscussionProvider } from "../../domain/contract/sessions.js";
import type { GenerationId } from "../../domain/plugins/owner.js";

/** The providers of session discussions, which plugins register through the SDK and not on `api`. */
export class Discussions extends Context.Tag("chela/Discussions")<
  Discussions,
  {
    /** It takes the place of that generation's earlier one. It gives the way to take it back. */
    readonly add: (generation: GenerationId, provider: SessionDiscussionProvider) => () => void;
    /** The last registered first. Some may belong to generations that are not serving. */
    readonly all: () => ReadonlyArray<readonly [GenerationId, SessionDiscussionProvider]>;
  }
>() {}
