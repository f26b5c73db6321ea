import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { ChannelEngine, Channels } from "../../services/channels/channels.js";
import { InternalHooks } from "../../services/plugins/internal-hooks.js";
import { makeAccounts } from "./accounts/accounts.js";
import { makeStatus } from "./accounts/status.js";
import { makeBindings } from "./bindings.js";
import { makeInbound } from "./inbound/inbound.js";
import { makeNativeCommands } from "./native-commands.js";
import { makeMedia } from "./outbound/media.js";
import { makeOutbound } from "./outbound/outbound.js";
import { makeScreens } from "./outbound/screens.js";
import { makePairing } from "./pairing/pairing.js";
import { type EngineNeeds, makeParts } from "./parts.js";
import { makeSessionRoutes } from "./session-routes.js";

export const makeEngine = (
  shell: Pick<Channels["Type"], "list" | "activity">,
): Effect.Effect<ChannelEngine, never, EngineNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const parts = yield* makeParts(shell);
    const accounts = yield* makeAccounts(parts);
    const bindings = yield* makeBindings;
    const media = yield* makeMedia;
    const routes = yield* makeSessionRoutes;
    const screens = yield* makeScreens(parts);
    const { send, announce } = yield* makeOutbound(parts, { accounts, screens, media });
    return {
      accounts,
      status: yield* makeStatus(parts, accounts),
      dispatch: yield* makeInbound(parts, { accounts, bindings, media, routes, announce }),
      runCommand: yield* makeNativeCommands,
      recordSession: routes.record,
      screens,
      send,
      announce,
      sendInternal: (yield* InternalHooks).send,
      bindings,
      pairing: yield* makePairing(parts, accounts),
    };
  });
