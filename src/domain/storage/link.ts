import type { StorageError } from "./records.js";

/** What a store on a server tells the hosts that share it. */
export type LinkSignal =
  | { readonly type: "message"; readonly from: string; readonly text: string }
  /** The other hosts that are present. It comes before a newcomer's first message. */
  | { readonly type: "hosts"; readonly ids: ReadonlyArray<string> }
  /** The host has lost the server, and with it every claim. It may miss messages until `up`. */
  | { readonly type: "down" }
  | { readonly type: "up" };

/** Totals since the host started. */
export interface LinkTally {
  /** The reads, commits, claims and releases that it has asked of the server. */
  statements: number;
  outages: number;
}

/** How the hosts of one store reach each other. A host that is no longer present holds no claim. */
export interface StoreLink {
  /** Joins the others, as the store's first use also does. It gives the cause of a failure that waiting cannot mend. */
  readonly open: () => Promise<StorageError | undefined>;
  /** This host's id. It is another after each `down`. */
  readonly id: () => string;
  /** As the last `hosts` had them, and none while it is down. */
  readonly others: () => ReadonlyArray<string>;
  /** It is false after a pause that outlasted the host's presence, even before the server's word of that is read. */
  readonly isUp: () => boolean;
  readonly tally: Readonly<LinkTally>;
  /** To one other host, or to all: in order, at most once, and of any length. It neither throws nor waits. */
  readonly send: (text: string, to?: string) => void;
  /** Gives the way to stop listening. The listener must not throw. */
  readonly listen: (listener: (signal: LinkSignal) => void) => () => void;
}
