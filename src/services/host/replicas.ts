import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ReplicaChange, Topic } from "../../domain/replicas/topic.js";

/**
 * The other hosts of a store on a server. On any other store there are none, and nothing here costs anything. A message
 * may be lost, so it only hurries or shows things: what must hold is a claim or a commit in `Storage`.
 */
export class Replicas extends Context.Tag("chela/Replicas")<
  Replicas,
  {
    /** Whether there can be others. */
    readonly isShared: boolean;
    readonly id: () => string;
    readonly others: () => ReadonlyArray<string>;
    /** False while the store's server is away. */
    readonly isUp: () => boolean;
    /** To one other replica, or to all. One sender's messages arrive in order. */
    readonly tell: <Payload>(topic: Topic<Payload>, payload: Payload, to?: string) => void;
    /** A topic has one listener or answerer in a host, for the host's life. */
    readonly hear: <Payload>(topic: Topic<Payload>, listener: (payload: Payload, from: string) => void) => void;
    /** Ends once each that was asked has answered or left, or after `withinMs` (5 s). It gives the answers that came. */
    readonly ask: <Payload, Answer>(
      topic: Topic<Payload, Answer>,
      payload: Payload,
      options?: { readonly to?: string; readonly withinMs?: number },
    ) => Effect.Effect<ReadonlyArray<Answer>>;
    /** `undefined` is no answer. */
    readonly answer: <Payload, Answer>(
      topic: Topic<Payload, Answer>,
      answerer: (payload: Payload, from: string) => Effect.Effect<Answer | undefined>,
    ) => void;
    /** Gives the way to stop watching. */
    readonly watch: (watcher: (change: ReplicaChange) => void) => () => void;
  }
>() {}
