import type * as Effect from "effect/Effect";
import type { ChannelPlugin } from "../../domain/contract/channels.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { HostConfig } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { HookDecisions } from "../../services/plugins/hook-decisions.js";
import type { Plugins } from "../../services/plugins/plugins.js";
import type { Storage } from "../../services/ports/storage.js";

export type EngineNeeds = HookDecisions | HostConfig | Plugins | Reporter | Storage;

export interface Channel {
  readonly id: string;
  readonly owner: Owner;
  readonly plugin: ChannelPlugin;
}

/** What the parts of the channel engine share. */
export interface ChannelParts {
  /** By id or alias. It loads the channel's plugin if that is waiting, and fails with `channel_not_found`. */
  readonly channel: (name: string) => Effect.Effect<Channel, Problem>;
  /** Calls the channel's code, with a deadline. `what` names the member, as in `pairing.notifyApproval`. */
  readonly ask: <A>(channel: Channel, what: string, call: () => A | Promise<A>) => Effect.Effect<A, Problem>;
}
