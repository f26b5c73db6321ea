import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Installs } from "../../services/host/installs.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import type { Needs } from "./change.js";
import type { AskPlugins } from "./gates.js";

/** Most hosts never install anything, so each operation is imported on first use. */
export const makeInstalls = (askPlugins: AskPlugins): Effect.Effect<Installs["Type"], never, Needs> =>
  Effect.map(Effect.context<Needs>(), (context) => {
    const lazily = <Module, A, E>(load: () => Promise<Module>, use: (module: Module) => Effect.Effect<A, E, Needs>) =>
      Effect.provide(Effect.flatMap(Effect.promise(load), use), context);
    return {
      install: (source, options) =>
        lazily(
          () => import("./install.js"),
          ({ install }) => install(source, { ...options, askPlugins }),
        ),
      update: (targets, options) =>
        lazily(
          () => import("./update.js"),
          ({ update }) => update(targets, { ...options, askPlugins }),
        ),
      uninstall: (ids, options = {}) =>
        lazily(
          () => import("./uninstall.js"),
          ({ uninstall }) => uninstall(ids, options),
        ),
      setEnabled: (ids, enabled, options = {}) =>
        lazily(
          () => import("./enable.js"),
          ({ setEnabled }) => setEnabled(ids, enabled, options),
        ),
      readConfig: (id) =>
        lazily(
          () => import("./edit-config.js"),
          ({ readConfig }) => readConfig(id),
        ),
      writeConfig: (...args) =>
        lazily(
          () => import("./edit-config.js"),
          ({ writeConfig }) => writeConfig(...args),
        ),
    };
  });

/** In a running host, the live plugins are asked. */
export const installsLayer: Layer.Layer<Installs, never, Needs | HookDecisions> = Layer.effect(
  Installs,
  Effect.flatMap(HookDecisions, (hooks) =>
    makeInstalls(({ event, context }) => hooks.run("before_install", event, context)),
  ),
);
