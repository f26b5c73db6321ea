import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { CAPABILITY_TOOLS, type CapabilityTool } from "../../domain/capabilities/tool-names.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { Capabilities } from "../../services/capabilities/capabilities.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Providers } from "../../services/plugins/providers.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { WorkNeeds } from "./work.js";

const NO_PROVIDER: Problem = {
  code: "capability_unknown",
  message: "No enabled plugin has a provider for it.",
  fix: "Install one, or register a tool of that name.",
};

export const capabilitiesLayer: Layer.Layer<Capabilities, never, WorkNeeds> = Layer.effect(
  Capabilities,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const providers = yield* Providers;
    const loaded = yield* onFirstUse(
      () => import("./work.js"),
      ({ makeWork }) => makeWork,
    );

    /** A chat model that takes images needs no plugin. */
    const isNamed = (name: CapabilityTool, { agents, tools } = config.settings): boolean =>
      name === "view_image" && Boolean(agents?.defaults?.imageModel ?? tools?.media);

    return {
      work: Effect.map(loaded, ({ work }) => work),
      toolFor: (name, caller) =>
        Effect.flatMap(providers.find(CAPABILITY_TOOLS[name]), (found) =>
          found.length > 0 || isNamed(name)
            ? Effect.flatMap(loaded, ({ tools }) => tools[name](caller))
            : Effect.fail(NO_PROVIDER),
        ),
    };
  }),
);
