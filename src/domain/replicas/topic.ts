/**
 * A kind of message between replicas, with the JSON that it carries and that answers it. Replicas of two releases run side
 * by side in an upgrade: one ignores a name that it does not know, so a payload may gain members and never change one.
 */
export type Topic<Payload, Answer = never> = string & { readonly carries?: (payload: Payload) => [Payload, Answer] };

export type ReplicaChange =
  /** What one that has left was doing is for the others to take over. */
  | { readonly type: "joined" | "left"; readonly id: string }
  /** This replica has lost the store, and every claim with it. Each other replica has `left` just before. */
  | { readonly type: "lost" }
  /** It has the store again, and may have missed anything. Each other replica has `joined` just before. */
  | { readonly type: "back" };
