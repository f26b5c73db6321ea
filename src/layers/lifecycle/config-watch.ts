import * as Effect from "effect/Effect";
import type { Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reloads } from "../../services/host/reloads.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { ConfigSource } from "../../services/ports/config-source.js";
import { PluginSource } from "../../services/ports/plugin-source.js";

export const POLL_MS = 250;

/** A plugin's edit within this many looks of a start or a reload counts as its echo. */
const ECHO_POLLS = 8;
const MAX_ECHOES = 3;

const RELOAD_LOOP: Diagnostic = {
  level: "warn",
  code: "reload_loop",
  message: "Plugins keep editing the config as they are reloaded, so their last edit is not acted on.",
  fix: "Mend the plugin that edits it, or give that key a noopPrefixes rule.",
};

const RESTART_LOOP: Diagnostic = {
  ...RELOAD_LOOP,
  message: "A plugin edited the config as the gateway started, and might do so after each restart, so none is made.",
  fix: "Restart the gateway yourself, or give that key a noopPrefixes rule.",
};

type Restart = Effect.Effect<unknown, unknown>;

export type WatchNeeds = Activity | ConfigSource | HostConfig | PluginSource | Plugins | Reloads | Reporter;

/**
 * Reloads once the config, the install records or a bundle's `.mcp.json` have changed and then stood still for one look,
 * so that a file is not read half written. It polls, since file events miss a swapped link, a mounted folder and a file
 * that is yet to be made.
 */
export const makeConfigWatch: Effect.Effect<(restart: Restart) => Effect.Effect<never>, never, WatchNeeds> = Effect.gen(
  function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const sources = [yield* ConfigSource, yield* PluginSource];
    const plugins = yield* Plugins;
    const reloads = yield* Reloads;
    const reporter = yield* Reporter;
    const look = (): string => sources.map((source) => source.stamp?.() ?? "").join("");
    const modeIn = ({ settings }: Pick<HostConfig["Type"], "settings">) => settings.gateway?.reload?.mode ?? "hybrid";
    // `Effect.never` holds a timer, which would keep the process alive.
    if (!sources.some(({ stamp }) => stamp)) return () => Effect.async<never>(() => {});
    let handled = "";
    let seen = "";
    let edits = 0;
    let pollsSinceStart = 0;
    let pollsSinceReload = ECHO_POLLS;
    let echoes = 0;

    return (restart: Restart) =>
      Effect.gen(function* () {
        yield* Effect.sleep(POLL_MS);
        pollsSinceReload += 1;
        if (plugins.isStarted()) pollsSinceStart += 1;
        const before = seen;
        seen = look();
        if (seen === handled || seen !== before || activity.refusal()) return;
        handled = seen;
        // The file's own mode counts, so that one edit can switch watching off or on and change other keys too.
        const mode = modeIn(yield* Effect.orElseSucceed(config.reread, () => config));
        const byPlugin = config.edits() !== edits;
        edits = config.edits();
        if (mode === "off") return;
        echoes = byPlugin && pollsSinceReload < ECHO_POLLS ? echoes + 1 : 0;
        if (echoes >= MAX_ECHOES) return reporter.incident(RELOAD_LOOP);
        const { restartRequired, pluginIds } = yield* reloads.apply();
        if (pluginIds.length > 0) pollsSinceReload = 0;
        if (!restartRequired || mode === "hot") return;
        // The next gateway would count echoes afresh, so the first is already one too many.
        if (byPlugin && pollsSinceStart < ECHO_POLLS) return reporter.incident(RESTART_LOOP);
        yield* restart;
      }).pipe(
        // A reload or a restart that is refused has left its diagnostic.
        Effect.ignore,
        Effect.forever,
      );
  },
);
